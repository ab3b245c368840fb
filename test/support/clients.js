import { PACKAGE } from './scratch.js';

/** The pinned copy of `claude`, `codex`, `gemini`, `opencode` or `acpx`, never one from the PATH. */
export function clientPath(name) {
  return `${PACKAGE}/test/clients/pinned/node_modules/.bin/${name}`;
}
