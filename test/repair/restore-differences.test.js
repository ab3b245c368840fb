import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout, restore, resume, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const PLAN = 'artifacts/docs/plan.md';

async function closedOut(options) {
  const box = scratch(options);
  const { id, path: folder } = (await start(box.guard(), 'work')).session;
  box.write(`${folder}/${PLAN}`, 'the whole plan');
  box.write(`${folder}/history/talk.jsonl`, 'private\n');
  fs.symlinkSync('plan.md', `${folder}/artifacts/docs/link`);
  await closeout(box.guard());
  return { box, id, folder };
}

const replaced = (make) => (file) => {
  fs.rmSync(file, { recursive: true });
  make(file);
};

test.each([
  ['a truncated artifact', PLAN, (file) => fs.truncateSync(file, 3)],
  ['an emptied artifact', PLAN, (file) => fs.truncateSync(file, 0)],
  ['other bytes of the same size', PLAN, (file) => fs.writeFileSync(file, 'the wrong plan')],
  ['an artifact that has grown', PLAN, (file) => fs.appendFileSync(file, ', and more')],
  ['a folder in place of a file', PLAN, replaced((file) => fs.mkdirSync(file))],
  ['a link in place of a file', PLAN, replaced((file) => fs.symlinkSync('elsewhere', file))],
  ['a link that leads elsewhere', 'artifacts/docs/link', replaced((file) => fs.symlinkSync('other', file))],
  ['a file in place of a folder', 'artifacts/docs', replaced((file) => fs.writeFileSync(file, ''))],
  ['a truncated summary', 'session-summary.md', (file) => fs.truncateSync(file, 3)],
  ['a truncated journal', 'history/talk.jsonl', (file) => fs.truncateSync(file, 3)],
  ['truncated metadata', 'metadata.json', (file) => fs.truncateSync(file, 3)],
])('%s is named, left as it is, and copied once on request', async (_damage, name, spoil) => {
  const { box, folder } = await closedOut();
  const whole = box.snapshot(folder);
  spoil(`${folder}/${name}`);
  const spoilt = box.snapshot(folder);
  expect(await restore(box.guard(), 'work')).toMatchObject({ differing: [name], copies: [] });
  expect(box.snapshot(folder)).toEqual(spoilt);

  const copies = [{ of: name, path: `${name}.from-backup` }];
  expect((await restore(box.guard(), 'work', { copies: true })).copies).toEqual(copies);
  const after = box.snapshot(folder);
  expect(after).toMatchObject({ ...spoilt, 'events.jsonl': expect.stringContaining('restored') });
  for (const file of Object.keys(whole).filter((file) => file.startsWith(name)))
    expect(after[file.replace(name, `${name}.from-backup`)]).toBe(whole[file]);
  expect((await restore(box.guard(), 'work', { copies: true })).copies).toEqual(copies);
  expect(box.snapshot(folder)).toEqual(after);
});

test('files that the guard has only added to do not differ', async () => {
  const { box, id, folder } = await closedOut();
  expect((await restore(box.guard(), 'work')).differing).toEqual([]);
  await resume(box.guard(), id);
  for (const name of ['history/talk.jsonl', 'session-summary.md'])
    fs.appendFileSync(`${folder}/${name}`, 'more\n');
  expect((await restore(box.guard(), 'work')).differing).toEqual([]);
});

test('the copy of a truncated record stays out of git', async () => {
  const { box, folder } = await closedOut({ git: true });
  fs.rmSync(`${folder}/history`, { recursive: true });
  fs.truncateSync(`${folder}/events.jsonl`, 3);
  const [copy] = (await restore(box.guard(), 'work', { copies: true })).copies;
  expect(box.read(`${folder}/${copy.path}`)).toContain('"started"');
  expect(box.read(`${folder}/history/talk.jsonl`)).toBe('private\n');
  expect(box.git('status', '--short', '--untracked-files=all')).not.toContain('from-backup');
});

test("a copy never replaces a person's file of the same name", async () => {
  const { box, folder } = await closedOut();
  box.write(`${folder}/${PLAN}`, 'the');
  box.write(`${folder}/${PLAN}.from-backup`, 'mine');
  const [copy] = (await restore(box.guard(), 'work', { copies: true })).copies;
  expect([`${PLAN}.from-backup`, copy.path].map((name) => box.read(`${folder}/${name}`))).toEqual([
    'mine',
    'the whole plan',
  ]);
});

test('the command exits 1 and offers the copy, until it is taken', async () => {
  const { box, folder } = await closedOut();
  box.write(`${folder}/${PLAN}`, 'the');
  expect(await box.cli(['restore', 'work'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/differs from the backup.*plan\.md.*restore --copies/s),
  });
  expect(await box.cli(['restore', '--copies', 'work'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('plan.md.from-backup'),
  });
});
