import type { ClientHistory } from '../client.js';
import { gemini } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [{ home: '', variable: 'GEMINI_CLI_HOME', folder: '.gemini/tmp' }],
  records: { gemini },
  wording,
  // There is no event for a subagent's end, so its transcript is read with its parent's.
  live: { subagentFolder: (id) => id },
  // A conversation's file is named after the start of its id, and its subagents' folder after all of it.
  belongsWith: (stem, name) => /^[\da-f-]{36}$/.test(name) && stem.endsWith(`-${name.slice(0, 8)}`),
};
