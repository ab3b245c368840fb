import fs from 'node:fs';
import { LiveJournal } from '../../src/history/journal/live.js';
import { closeout, history, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

/** Shaped like no known secret, so that masking does not hide it first. */
export const KEY = 'Otter Lantern 4417';

/** A finished session that has the key in speech, in a streamed reply, in its topic, summary and an artifact. */
export async function leakedWorkspace() {
  const box = scratch();
  const guard = box.guard();
  const { id } = (await start(guard, `deploy with the phrase ${KEY}`)).session;
  history.append(guard, 'chat', [
    { role: 'user', text: `deploy it, the phrase is ${KEY}` },
    { role: 'assistant', text: 'Deployed.' },
  ]);
  const live = new LiveJournal(guard, { conversation: 'streamed', source: 'acp' });
  for (const text of ['I used Ott', 'er Lan', 'tern 4417 as told']) live.stream({ role: 'assistant', text });
  live.endTurn();
  live.close();
  box.write(`sessions/${id}/artifacts/notes/keys.md`, `staging: ${KEY}\n`);
  fs.symlinkSync('keys.md', box.path(`sessions/${id}/artifacts/notes/link`));
  await closeout(guard, { summary: `Used ${KEY}.` });
  history.append(guard, 'chat', { role: 'user', text: `${KEY} once more, with no session` });
  return { box, guard, id };
}

export function texts(guard) {
  return [...history.export(guard, { raw: true })].map(({ text }) => text);
}

/** Searches every byte under the workspace, `.git` included. */
export function filesHolding(box, text) {
  return fs
    .readdirSync(box.root, { recursive: true })
    .filter((name) => fs.lstatSync(box.path(name)).isFile() && fs.readFileSync(box.path(name)).includes(text))
    .sort();
}
