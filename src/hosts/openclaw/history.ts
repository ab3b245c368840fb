import type { ClientHistory } from '../client.js';
import { named, startingWith, type Wording } from '../wording.js';
import { openclaw, openclawDatabase } from './transcript.js';

const wording: Wording = {
  openings: startingWith(
    'A new session was started via /new or /reset',
    String.raw`Read HEARTBEAT\.md if it exists`,
    'Pre-compaction memory flush',
    String.raw`\[OpenClaw heartbeat poll\]`,
  ),
  elements: named('relevant-memories'),
  preamble: /^(?:\s*[A-Z][\w ]{0,40} \(untrusted[\w, ]{0,30}\):\n```json\n[\s\S]*?\n```)+/,
};

export const history: ClientHistory = {
  places: [{ home: '.openclaw', variable: 'OPENCLAW_STATE_DIR', folder: 'agents' }],
  records: { openclaw },
  databases: [openclawDatabase],
  wording,
  isSideRecord: (record) => 'traceSchema' in record,
};
