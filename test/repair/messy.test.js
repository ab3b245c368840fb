import { expect, test } from 'vitest';
import { MESSY, makeMessy } from '../support/messy.js';
import { scratch } from '../support/scratch.js';

const LATEST = MESSY.duplicates.at(-1);

async function expectExits(box, lines) {
  for (const [line, code] of lines) {
    const run = await box.cli(line.split(' '));
    expect(run.code, `${line}: ${run.stderr}`).toBe(code);
  }
}

test('every reading command works in a messy workspace, and changes nothing', async () => {
  const box = makeMessy(scratch());
  const before = box.snapshot();
  const reading = [
    'status',
    'list',
    'show',
    'show unexpanded',
    'show current',
    'log kickoff',
    `check ${LATEST}`,
    'env',
    'claims',
    'stats',
    'statusline',
    'history list',
    'history search cache',
    'explain notes.md',
  ];
  await expectExits(box, [...reading.map((line) => [line, 0]), ['check audit', 1]]);
  expect(box.snapshot()).toEqual(before);
});

test('every changing command works there, and none adds an active session', async () => {
  const box = makeMessy(scratch());
  await expectExits(box, [
    ['start another', 1],
    ['resume waiting', 1],
    ['ensure', 0],
    ['init --host claude', 0],
    ['exec -- true', 0],
    ['claim src/**', 0],
    ['release', 0],
    ['promote notes/todo.md todo.md', 0],
    ['report', 0],
    ['closeout unexpanded', 0],
    ['closeout notepad --archive', 0],
    ['doctor --fix', 0],
    [`closeout ${LATEST}`, 0],
    ['resume waiting', 0],
  ]);
  expect(box.activeIds()).toEqual([MESSY.paused]);
  expect(box.read('todo.md')).toContain(LATEST);
  expect(box.readJson(`sessions/.archive/${MESSY.savedOnWindows}/metadata.json`).topic).toBe('café');
});
