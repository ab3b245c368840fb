import { named, startingWith, type Wording } from '../wording.js';

export const wording: Wording = {
  openings: startingWith(
    'A new session was started via /new or /reset',
    String.raw`Read HEARTBEAT\.md if it exists`,
    'Pre-compaction memory flush',
    String.raw`\[OpenClaw heartbeat poll\]`,
  ),
  elements: named('relevant-memories'),
  preamble: /^(?:\s*[A-Z][\w ]{0,40} \(untrusted[\w, ]{0,30}\):\n```json\n[\s\S]*?\n```)+/,
};
