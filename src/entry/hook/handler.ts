// The entry of dist/handler.cjs: the guard itself, as a hook's own process and the hook server both load it.
// It needs neither commander nor execa.
export { enableWatchers } from '../../changes/capture/watcher.js';
export { runHook } from '../../hooks/run.js';

// A hook shows no stack, and capturing one is most of the cost of each file that it finds missing.
Error.stackTraceLimit = 0;
