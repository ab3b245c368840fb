import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { effort } from '../support/effort.js';
import { agent, INDEX, withHistory, writeJournal } from './support.js';

const MESSAGES = 1000;

test('the first indexing shows progress, and carries on from where a kill stopped it', async () => {
  const { box, id, excerpts, notices, warnings } = await withHistory();
  const kills = effort({ brief: 1, full: 4 });
  // Blank space makes the journal long and its indexing quick.
  const gap = ' '.repeat(4500 * (kills + 2));
  writeJournal(
    box,
    id,
    'long',
    Array.from({ length: MESSAGES }, (_, n) => agent(`otter n${n}${gap}`)),
  );
  const stat = (name) => fs.statSync(box.path(name), { throwIfNoEntry: false });
  const size = () => stat(INDEX)?.size ?? 0;
  for (let kill = 0; kill < kills; kill++) {
    const before = size();
    const { child, done } = box.spawn('session-guard', ['recall', 'otter']);
    // A journal that is newer than the grown file belongs to the next batch, whose transaction is still open.
    const inNextBatch = () => size() > before && stat(`${INDEX}-journal`)?.birthtimeMs >= stat(INDEX).mtimeMs;
    await vi.waitUntil(inNextBatch, { interval: 2, timeout: 60_000 });
    child.kill('SIGKILL');
    expect((await done).signal).toBe('SIGKILL');
  }

  const found = await excerpts('otter', { limit: MESSAGES });
  expect(new Set(found).size).toBe(MESSAGES);
  expect(warnings()).toEqual([]);
  const progress = notices.filter(({ kind }) => kind === 'progress');
  const megabytes = (gap.length * MESSAGES) / 2 ** 20;
  expect(progress[0]).toMatchObject({ done: 0, unit: 'MB' });
  expect(progress[0].total).toBeLessThan(megabytes - 2);
  expect(progress.at(-1).done).toBe(progress[0].total);
});
