import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout, doctor, fix, resume, start } from '../../src/index.js';
import { loadActive } from '../../src/sessions/active.js';
import { scratch } from '../support/scratch.js';

async function working() {
  const box = scratch();
  const { id, path: folder } = (await start(box.guard(), 'work')).session;
  box.write(`${folder}/artifacts/docs/plan.md`, 'plan');
  return { box, id, folder, metadata: `${folder}/metadata.json` };
}

const logEntries = (box) =>
  Object.values(box.snapshot('sessions/captains-log'))
    .join()
    .match(/session-closeout$/gm);

test.each([
  ['deleted', ({ metadata }) => fs.rmSync(metadata)],
  [
    'deleted with the record',
    ({ metadata, folder }) => [metadata, `${folder}/events.jsonl`].map((file) => fs.rmSync(file)),
  ],
  [
    'deleted with all state',
    ({ box, metadata }) =>
      [metadata, box.path('.session-guard/state')].map((file) => fs.rmSync(file, { recursive: true })),
  ],
  ['deleted before a hook looked', ({ box, metadata }) => fs.rmSync(metadata) ?? loadActive(box.guard())],
  [
    'deleted before another session began',
    ({ box, metadata }) =>
      fs.rmSync(metadata) ?? start(box.guard({ actor: { kind: 'person', via: 'terminal' } }), 'other'),
  ],
  ['broken, and says closed', ({ box, metadata }) => box.write(metadata, '{"status": "closed", ')],
  ['set to completed by hand', ({ box, metadata }) => box.write(metadata, { status: 'completed' })],
])('--fix backs up and logs, once, an active session whose metadata was %s', async (_how, spoil) => {
  const work = await working();
  const { box, id, metadata } = work;
  await spoil(work);
  const active = box.activeIds();
  expect((await doctor(box.guard())).map(({ remedy }) => remedy).join()).toContain('backup');

  const { repairs, remaining } = await fix(box.guard());
  expect([repairs.map(({ description }) => description), remaining]).toEqual([
    [expect.stringContaining('a backup and a log entry')],
    [],
  ]);
  expect(box.readJson(`.swarm/backups/${id}.json`).artifacts).toEqual(['docs/plan.md']);
  expect(logEntries(box)).toHaveLength(1);
  expect([box.readJson(metadata).status, box.activeIds()]).toEqual(['completed', active]);
  const before = box.snapshot();
  expect((await fix(box.guard())).repairs).toEqual([]);
  expect(box.snapshot()).toEqual(before);
});

test('two repairs at once end it once', async () => {
  const { box, metadata } = await working();
  box.write(metadata, { status: 'done', ticket: 7 });
  await Promise.all([fix(box.guard()), fix(box.guard())]);
  expect(logEntries(box)).toHaveLength(1);
  expect(box.readJson(metadata)).toEqual({ status: 'done', ticket: 7 });
});

test.each([
  ['that had ended', false, 1],
  ['that had been resumed', true, 2],
])('a session %s before its metadata was deleted has an entry for each run', async (_when, resumed, runs) => {
  const { box, id, metadata } = await working();
  await closeout(box.guard());
  if (resumed) await resume(box.guard(), id);
  fs.rmSync(metadata);
  await fix(box.guard());
  expect(logEntries(box)).toHaveLength(runs);
});

test('a session that was paused by hand, or never active here, is not ended', async () => {
  const { box, metadata } = await working();
  box.write(metadata, { status: 'paused' });
  box.write('sessions/session-20250310-091502-cloned/artifacts/docs/plan.md', 'plan');
  expect((await fix(box.guard())).remaining).toEqual([]);
  expect([box.readJson(metadata).status, box.exists('.swarm/backups')]).toEqual(['paused', false]);
});
