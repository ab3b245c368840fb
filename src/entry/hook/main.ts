// The entry of dist/hook.cjs, which runs on tool calls and so loads neither commander nor execa.
import { serveHook } from './io.js';

export const outcome: Promise<string> = serveHook(process.argv[2] ?? '');
