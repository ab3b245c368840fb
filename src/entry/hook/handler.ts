// The entry of dist/handler.cjs: the guard itself, as a hook's own process and the hook server both load it.
// It needs neither commander nor execa.
export { keepWarm } from '../../changes/capture/watcher.js';
export { runForwardedHook, runHook } from '../../hooks/run.js';
