import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import tar from 'tar-stream';
import { expect, test } from 'vitest';
import { closeout, restore, start } from '../../src/index.js';
import { MESSY, makeMessy } from '../support/messy.js';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';

const LONG_NAME = `artifacts/docs/${'é'.repeat(110)}.md`;

async function closedOut() {
  const box = scratch({ name: AWKWARD_NAME });
  const { id, path: folder } = (await start(box.guard(), 'work')).session;
  box.write(`${folder}/${LONG_NAME}`, 'long');
  box.write(`${folder}/history/talk.jsonl`, 'private');
  fs.chmodSync(box.write(`${folder}/artifacts/scripts/run.sh`, 'the script'), 0o755);
  fs.symlinkSync('../../../../README.md', `${folder}/artifacts/docs/link`);
  const { backup } = await closeout(box.guard());
  return { box, id, folder, backup, archive: backup.replace(/json$/, 'tar') };
}

/** Entries are `[name, text]` or `[name, { link }]`, and the manifest vouches for each. */
async function forge(box, entries, manifest = {}) {
  const pack = tar.pack();
  const files = entries.map(([name, content]) => {
    const { link } = typeof content === 'string' ? {} : content;
    if (link) pack.entry({ name: `session-x/${name}`, type: 'symlink', linkname: link });
    else pack.entry({ name: `session-x/${name}`, mode: 0o4755 }, content);
    const sha256 = createHash('sha256')
      .update(link ?? content)
      .digest('hex');
    return { path: name, type: link ? 'symlink' : 'file', size: link ? 0 : content.length, sha256 };
  });
  pack.finalize();
  box.write('forged.tar', await buffer(pack));
  return box.write('forged.json', { format: 1, sessionId: 'session-x', metadata: {}, files, ...manifest });
}

test('a deleted session comes back whole, finished, and on record as restored', async () => {
  const { box, id, folder } = await closedOut();
  const { 'events.jsonl': record, ...before } = box.snapshot(folder);
  fs.rmSync(folder, { recursive: true });
  expect((await box.cli(['restore', 'work'])).code).toBe(0);

  expect(box.snapshot(folder)).toEqual({ ...before, 'events.jsonl': expect.stringContaining(record) });
  expect(box.events(id).at(-1)).toMatchObject({ type: 'restored', session: id });
  const mode = (name) => fs.statSync(`${folder}/${name}`).mode & 0o777;
  expect(['artifacts/scripts/run.sh', 'history', 'history/talk.jsonl'].map(mode)).toEqual([
    0o755, 0o700, 0o600,
  ]);
});

test('only what is missing is restored, and a second run changes nothing', async () => {
  const { box, folder, backup } = await closedOut();
  box.write(`${folder}/artifacts/scripts/run.sh`, 'edited since');
  fs.rmSync(`${folder}/${LONG_NAME}`);
  expect((await restore(box.guard(), backup)).restored).toEqual([LONG_NAME]);
  expect(box.read(`${folder}/artifacts/scripts/run.sh`)).toBe('edited since');
  const before = box.snapshot();
  expect((await restore(box.guard(), backup)).restored).toEqual([]);
  expect(box.snapshot()).toEqual(before);
});

test.each([
  [
    'a changed byte',
    (bytes) => Buffer.from(bytes.toString('latin1').replace('the script', 'the scrapt'), 'latin1'),
  ],
  ['a cut', (bytes) => bytes.subarray(0, 700)],
  ['noise', () => Buffer.alloc(4096, 'noise')],
])('an archive with %s restores nothing', async (_damage, spoil) => {
  const { box, folder, archive } = await closedOut();
  fs.rmSync(folder, { recursive: true });
  fs.writeFileSync(archive, spoil(fs.readFileSync(archive)));
  const before = box.snapshot();
  await expect(restore(box.guard(), 'work')).rejects.toMatchObject({ code: 'damaged' });
  expect(box.snapshot()).toEqual(before);
});

test('an older backup says that it has no contents, and never brings back active', async () => {
  const box = makeMessy(scratch());
  const id = MESSY.finished[1];
  fs.rmSync(box.path('sessions', id), { recursive: true });
  const { code, stdout } = await box.cli(['restore', MESSY.olderBackup]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/no file contents.*artifacts\/notes\/todo\.md/s)]);
  expect(box.readJson(`sessions/${id}/metadata.json`)).toMatchObject({ status: 'completed', auditor: 'ci' });
  expect(box.read(`sessions/${id}/session-summary.md`)).toBe('# Audit\n');
});

test.each([
  ['a path upward', () => [[['../../../outside/x', 'x']]]],
  ['an absolute path', (outside) => [[[`${outside}/x`, 'x']]]],
  [
    'a file under a link',
    (outside) => [
      [
        ['artifacts/l', { link: outside }],
        ['artifacts/l/x', 'x'],
      ],
    ],
  ],
  [
    'a link over a folder',
    (outside) => [
      [
        ['artifacts/l/x', 'x'],
        ['artifacts/l', { link: outside }],
      ],
    ],
  ],
  ['an id that leads out', () => [[['x', 'x']], { sessionId: '../../outside' }]],
  ["the log's folder as an id", () => [[['x', 'x']], { sessionId: 'captains-log' }]],
])('a backup with %s is refused', async (_trick, make) => {
  const box = scratch();
  fs.mkdirSync(`${box.base}/outside`);
  const forged = await forge(box, ...make(`${box.base}/outside`));
  await expect(restore(box.guard(), forged)).rejects.toMatchObject({ code: 'damaged' });
  expect([box.snapshot('../outside'), box.exists('sessions')]).toEqual([{}, false]);
});

test('a backup cannot plant active metadata, a setuid file or a link where the guard writes', async () => {
  const box = scratch();
  const victim = box.write('../outside/victim', 'untouched');
  const entries = [
    ['metadata.json', '{"status": "active"}'],
    ['events.jsonl', { link: victim }],
    ['tool', 'x'],
  ];
  const { session, missing } = await restore(
    box.guard(),
    await forge(box, entries, { metadata: { Status: 'Active' } }),
  );
  expect([session.status, missing, box.read(victim)]).toEqual(['completed', ['events.jsonl'], 'untouched']);
  expect(fs.statSync(`${session.path}/tool`).mode & 0o7777).toBe(0o755);
});

test('a link in the existing folder is never written through', async () => {
  const { box, folder } = await closedOut();
  fs.rmSync(`${folder}/artifacts/scripts`, { recursive: true });
  fs.symlinkSync(box.home, `${folder}/artifacts/scripts`);
  expect((await restore(box.guard(), 'work')).kept).toContain('artifacts/scripts');
  expect(box.exists(`${box.home}/run.sh`)).toBe(false);
});

test('a newer backup is refused with the way to upgrade, and an unknown id is named', async () => {
  const box = scratch();
  await expect(restore(box.guard(), await forge(box, [], { format: 2 }))).rejects.toMatchObject({
    code: 'newer-format',
  });
  await expect(restore(box.guard(), 'nothing')).rejects.toMatchObject({ code: 'not-found' });
});
