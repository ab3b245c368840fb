import type { ClientHistory } from '../client.js';
import { codex } from './transcript.js';
import { wording } from './wording.js';

export const history: ClientHistory = {
  places: [{ home: '.codex', variable: 'CODEX_HOME', entries: /^(archived_)?sessions$/ }],
  records: { codex },
  wording,
  // `history.jsonl` repeats every prompt, and `session_index.jsonl` names the conversations.
  isSideRecord: (record) => ('session_id' in record && 'ts' in record) || 'thread_name' in record,
  live: { idsInPath: (file) => ({ id: /([\da-f-]{36})\.jsonl$/.exec(file)?.[1] }) },
};
