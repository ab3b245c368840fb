import type { ClientHistory } from '../client.js';
import { codex } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [{ home: '.codex', variable: 'CODEX_HOME', entries: /^(archived_)?sessions$/ }],
  records: { codex },
  wording,
  live: { idsInPath: (file) => ({ id: /([\da-f-]{36})\.jsonl$/.exec(file)?.[1] }) },
};
