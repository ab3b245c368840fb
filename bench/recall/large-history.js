import fs from 'node:fs';
import { workspaceWith } from '../support/measure.js';

const SESSIONS = 200;
const CONVERSATIONS_EACH = 5;
const VOCABULARY = 50_000;

/** The commonest words, commonest first. Nearly every message holds the first few. */
export const COMMONEST = 'file test error function return value string request'.split(' ');
export const PLANTED = 'We settled on jittered backoff for uploads that the storage gateway rejects.';

/** Writes `bytes` of journals whose words follow Zipf's law, with `PLANTED` in the oldest. Half is speech. */
export function writeLargeHistory(scratch, bytes) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const invented = () =>
    Array.from(
      { length: 2 + random() * 2 },
      () => 'bdfgklmnprstv'[Math.floor(random() * 13)] + 'aeiou'[Math.floor(random() * 5)],
    ).join('');
  const words = [...COMMONEST, ...Array.from({ length: VOCABULARY }, invented)];
  for (const [place, word] of ['storage', 'uploads', 'gateway', 'rejects', 'settled'].entries())
    words[20 * 3 ** place] = word;
  const prose = (count) =>
    Array.from({ length: count }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
  const turns = [
    () => ({ role: 'user', text: prose(40) }),
    () => ({ role: 'tool', kind: 'tool-result', text: prose(200) }),
    () => ({ role: 'assistant', text: prose(160) }),
  ];

  const root = workspaceWith(scratch, 'large', SESSIONS);
  for (const [index, session] of fs.readdirSync(`${root}/sessions`).sort().entries()) {
    const at = new Date(Date.UTC(2024, 0, 1) + index * 3_600_000).toISOString();
    fs.mkdirSync(`${root}/sessions/${session}/history`);
    for (let number = 0; number < CONVERSATIONS_EACH; number++) {
      const conversation = `claude-${index}-${number}`;
      const line = (record) => `${JSON.stringify(record)}\n`;
      let text = line({ journal: conversation, format: 1, conversation, source: 'claude', createdAt: at });
      if (index + number === 0) text += line({ id: 'planted', at, role: 'assistant', text: PLANTED });
      for (let turn = 0; text.length < bytes / SESSIONS / CONVERSATIONS_EACH; turn++)
        text += line({ id: `m${turn}`, at, ...turns[turn % turns.length]() });
      fs.writeFileSync(`${root}/sessions/${session}/history/${conversation}.jsonl`, text);
    }
  }
  return root;
}
