import { PACKAGE } from './scratch.js';

/** Where the clients are installed: the pinned ones, unless `test/clients/latest.sh` names others. */
export const CLIENTS_FOLDER = `${process.env.CLIENTS_PREFIX || `${PACKAGE}/test/clients/pinned`}/node_modules`;

/** Both versions of OpenCode install a program named `opencode`, so either may be the one in `.bin`. */
const PROGRAMS = { opencode: 'opencode-ai/bin/opencode.exe' };

/** The suite's copy of a client's program, never one from the PATH. */
export function clientPath(name) {
  return `${CLIENTS_FOLDER}/${PROGRAMS[name] ?? `.bin/${name}`}`;
}
