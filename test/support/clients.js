import { PACKAGE } from './scratch.js';

/** Both versions of OpenCode install a program named `opencode`, so either may be the one in `.bin`. */
const PROGRAMS = { opencode: 'opencode-ai/bin/opencode.exe' };

/** The pinned copy of a client's program, never one from the PATH. */
export function clientPath(name) {
  return `${PACKAGE}/test/clients/pinned/node_modules/${PROGRAMS[name] ?? `.bin/${name}`}`;
}
