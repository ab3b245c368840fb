import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lastWriteOf } from '../../src/claims/store.js';
import { start } from '../../src/index.js';
import { quickHash } from '../../src/workspace/paths.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const ASTRAY = 'sessions/session-x/artifacts/a.md';

async function working(options) {
  const box = scratch({ name: 'before/ws', ...options });
  const { id } = (await start(box.guard(), 'work')).session;
  const move = () => {
    fs.renameSync(`${box.base}/before`, `${box.base}/after`);
    box.root = `${box.base}/after/ws`;
  };
  const readOf = async (name) =>
    (await claudeAgent(box).before('Read', { file_path: box.path(name) })).updatedInput?.file_path;
  const note = (key, value) =>
    box.write(`.session-guard/state/redirects/${quickHash(key.join('\0'))}`, value);
  return { box, artifacts: `sessions/${id}/artifacts`, move, readOf, note };
}

test('redirects and last writers outlast a move', async () => {
  const { box, artifacts, move, readOf } = await working();
  await claudeAgent(box).write(ASTRAY, 'first');
  await claudeAgent(box).write('src/app.ts');
  move();
  expect(await readOf(ASTRAY)).toBe(box.path(artifacts, 'a.md'));
  await claudeAgent(box).write(ASTRAY, 'second');
  expect(box.snapshot(artifacts)).toEqual({ 'a.md': 'second' });
  expect(lastWriteOf(box.guard().workspace, box.path('src/app.ts')).agent).toBe('claude-main');
  expect(JSON.stringify(box.snapshot('.session-guard/state'))).not.toContain(`${box.base}/before`);
});

test("a worktree's delivery updates the same copy after a move", async () => {
  const { box, artifacts, move } = await working({ git: true });
  box.git('worktree', 'add', '../tree');
  const write = (text) => claudeAgent(box, { cwd: box.path('../tree') }).write(`${artifacts}/a.md`, text);
  await write('first');
  move();
  box.git('worktree', 'repair', '../tree');
  await write('second');
  expect(box.snapshot(artifacts)).toEqual({ 'a.md': 'second' });
});

test('a note cannot lead a read out of the workspace', async () => {
  const { box, readOf, note } = await working();
  const inside = box.write('inside.md', '');
  fs.symlinkSync(box.write('../outside.md', ''), box.path('link.md'));
  const followed = [];
  for (const to of ['inside.md', '../outside.md', 'link.md']) {
    note(['from', `./${ASTRAY}`], { to: `.${path.sep}${to}` });
    followed.push(await readOf(ASTRAY));
  }
  expect(followed).toEqual([inside, undefined, undefined]);
});
