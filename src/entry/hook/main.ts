// The entry of dist/hook.cjs, which the shims start. It is small, and loads the guard only if no server takes the call.
import { serveHook } from './io.js';

// All is written by then, and taking the engine down in good order costs as much as the decision did.
void serveHook(process.argv[2] ?? '', { byShim: true }).then(() => process.exit(0));
