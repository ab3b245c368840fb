import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout, doctor, ensure, list, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const ID = 'session-20250310-091502-old';
const NOW = new Date(2025, 2, 10, 12);
const found = (box) => doctor(box.guard({ now: () => NOW }));

/** State that the guard has never written to counts as another machine's, which is a different finding. */
async function useState(box, nameToFree) {
  await ensure(box.guard());
  fs.rmSync(box.path(nameToFree), { recursive: true, force: true });
}

test.each([
  'sessions',
  'sessions/.archive',
  'sessions/.unfiled',
  'sessions/captains-log',
  '.swarm',
  '.swarm/backups',
  '.session-guard',
  '.session-guard/state',
  '.session-guard/state/staging',
  '.session-guard/state/presence',
  `sessions/${ID}/artifacts`,
  `sessions/${ID}/artifacts/notes`,
  `sessions/${ID}/history`,
])('doctor names a file in place of the folder %s', async (name) => {
  const box = scratch();
  if (name.includes(ID)) box.write(`sessions/${ID}/metadata.json`, { status: 'active' });
  if (name.includes('/state/')) await useState(box, name);
  box.write(name, 'text');
  expect(await found(box)).toMatchObject([
    { code: 'in-the-way', severity: 'fault', message: expect.stringContaining(`${name} is a file`) },
  ]);
});

test.each([
  '.session-guard/state/active',
  'sessions/captains-log/2025-03-10.md',
  `sessions/${ID}/events.jsonl`,
  `sessions/${ID}/session-summary.md`,
  `sessions/${ID}/.gitignore`,
])('doctor names a folder in place of the file %s', async (name) => {
  const box = scratch();
  box.write(`sessions/${ID}/metadata.json`, { status: 'active' });
  if (name.includes('/state/')) await useState(box, name);
  box.write(`${name}/inside`, 'text');
  expect(await found(box)).toContainEqual(
    expect.objectContaining({ code: 'in-the-way', message: expect.stringContaining(`${name} is a folder`) }),
  );
});

test('doctor names a file that is named like a session, but not a copy with an extension', async () => {
  const box = scratch();
  for (const name of [ID, `${ID}.tar.gz`, 'README.md']) box.write(`sessions/${name}`, '');
  expect(await found(box)).toMatchObject([
    { code: 'in-the-way', message: expect.stringContaining(`${ID} is a file`) },
  ]);
});

test('doctor names a link of the person to sessions that are no longer there', async () => {
  const box = scratch({ git: true });
  fs.symlinkSync(`${box.base}/unmounted`, box.path('sessions'));
  expect(await found(box)).toMatchObject([
    { code: 'in-the-way', message: expect.stringContaining('leads nowhere') },
  ]);
});

test('list says why it finds nothing when sessions is a file', () => {
  const box = scratch();
  box.write('sessions', '');
  const notices = [];
  expect(list(box.guard({ onNotice: ({ message }) => notices.push(message) }))).toEqual([]);
  expect(notices).toEqual([expect.stringContaining('sessions is not a folder')]);
});

const rewrite = (file, from, to) =>
  fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace(from, to), 'latin1');

test.each([
  ['its archive deleted', (_json, tar) => fs.rmSync(tar), /\.tar is missing/],
  ['its archive cut short', (_json, tar) => fs.truncateSync(tar, 600), /\.tar is cut short/],
  ['a changed byte', (_json, tar) => rewrite(tar, 'whole plan', 'wrong plan'), /changed, such as .*plan\.md/],
  [
    'noise for an archive',
    (_json, tar) => fs.writeFileSync(tar, Buffer.alloc(65536, 'noise')),
    /cannot be unpacked/,
  ],
  ['its manifest deleted', (json) => fs.rmSync(json), /\.json is missing/],
  ['its manifest cut short', (json) => fs.truncateSync(json, 40), /not a backup that can be used/],
  ['a newer format', (json) => rewrite(json, '"format": 1', '"format": 2'), /has format 2/],
])('doctor names a backup with %s', async (_damage, spoil, cause) => {
  const box = scratch();
  const { path: folder } = (await start(box.guard(), 'work')).session;
  box.write(`${folder}/artifacts/plan.md`, 'the whole plan');
  const { backup } = await closeout(box.guard());
  box.write('.swarm/backups/counters.json', 'of another tool');
  box.write('.swarm/backups/other.tar', 'of another tool');
  expect(await found(box)).toEqual([]);
  spoil(backup, backup.replace(/json$/, 'tar'));
  expect(await found(box)).toMatchObject([{ code: 'damaged-backup', message: expect.stringMatching(cause) }]);
});
