// The entry of dist/hook.cjs, which the shims start. It is small, and loads the guard only if no server takes the call.
import { serveHook } from './io.js';

// Exit at once: all output is written, and Node's orderly shutdown would take as long as the hook's own work.
void serveHook(process.argv[2] ?? '', { byShim: true }).then(() => process.exit(0));
