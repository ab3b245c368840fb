import fs from 'node:fs';
import { history, recall } from '../../src/index.js';
import { packageVersion } from '../../src/workspace/package-root.js';
import { scratch } from '../support/scratch.js';

export const INDEX = `.session-guard/state/recall/index-2-${packageVersion()}.db`;

export const user = (text, at) => ({ role: 'user', text, at });
export const agent = (text, at) => ({ role: 'assistant', text, at });
export const output = (text) => ({ role: 'tool', kind: 'tool-result', tool: 'Bash', text });

/** A workspace with an active session that holds these conversations, and ways to add to it and ask it. */
export async function withHistory(conversations = {}, options = {}) {
  const box = scratch(options);
  const id = await box.start();
  const notices = [];
  const guard = () => box.guard({ onNotice: (notice) => notices.push(notice) });
  const say = (conversation, ...messages) => history.append(guard(), conversation, messages);
  for (const [name, messages] of Object.entries(conversations)) say(name, ...messages);
  const ask = async (question, filters) => (await recall(guard(), question, filters)).hits;
  const places = async (...args) => (await ask(...args)).map((hit) => hit.conversation ?? hit.path);
  const excerpts = async (...args) => (await ask(...args)).map((hit) => hit.excerpt);
  const warnings = () => notices.filter(({ kind }) => kind === 'warning').map(({ message }) => message);
  return { box, id, guard, say, ask, places, excerpts, notices, warnings };
}

/** Writes a journal straight to disk, which is quicker than appending, and returns its path. */
export function writeJournal(box, session, conversation, records, header = {}) {
  const at = '2026-03-04T10:00:00.000Z';
  const first = { journal: conversation, format: 1, conversation, source: 'test', createdAt: at, ...header };
  const rest = records.map((record, place) =>
    record.begin ? { at, ...record } : { id: `m${place}`, ...record, at: record.at ?? at },
  );
  const text = [first, ...rest].map((record) => `${JSON.stringify(record)}\n`).join('');
  return box.write(`sessions/${session}/history/${conversation}.jsonl`, text);
}

export function bytesUnder(box, folder) {
  return fs.existsSync(box.path(folder)) ? Object.values(box.snapshot(folder)).join('\n') : '';
}
