import { expect, test } from 'vitest';
import { pastedWord } from '../../../src/insight/report/commands.js';
import { project } from '../../changes/engine.js';
import { dataOf } from './support.js';

function editOf(box, path) {
  const { unfiledChanges } = dataOf(box, {});
  return unfiledChanges.files.find((file) => file.path === path).edits[0];
}

test("the command for one file leaves what git brought in the same call's other part", async () => {
  const { box, agent, sh, look } = project({ 'merged.txt': 'old\n' });
  sh('git checkout -qb other; echo new > merged.txt; git commit -qam Other; git checkout -q main');
  look();
  agent('ann').run('git merge -q other; echo built > built.txt');
  const { undo } = editOf(box, 'built.txt');
  expect((await box.sh(undo.command)).code).toBe(0);
  expect([box.exists('built.txt'), box.read('merged.txt'), undo.otherFiles]).toEqual([false, 'new\n', 1]);
});

test('the command for one file leaves the other parts of a long command', async () => {
  const { box, agent } = project();
  const end = agent('ann').begin({ tool: 'Bash', command: 'make' });
  box.write('first.txt', '1\n');
  agent('onlooker').endTurn();
  box.write('second.txt', '2\n');
  end();
  const [first, second] = ['first.txt', 'second.txt'].map((path) => editOf(box, path));
  expect(first.id).toBe(second.id);
  await box.sh(second.undo.command);
  expect([box.exists('first.txt'), box.exists('second.txt'), first.undo.otherFiles]).toEqual([
    true,
    false,
    1,
  ]);
});

test.each([
  ['src/a.ts', 'src/a.ts', 'src/a.ts'],
  [':/-dash', ':/-dash', ':/-dash'],
  ["it's é", `'it'\\''s é'`, `"it's é"`],
  ['@a,b', '@a,b', '"@a,b"'],
  ['a&calc', "'a&calc'", undefined],
  ['’;calc;’', "'’;calc;’'", undefined],
  ['$(calc)', "'$(calc)'", undefined],
  ['%PATH%', '%PATH%', undefined],
  ["a\\';ls;#", undefined, undefined],
  ['two\nlines', undefined, undefined],
])('%j is pasted as one inert word, or not at all', (name, posix, windows) => {
  expect([pastedWord(name, 'linux'), pastedWord(name, 'win32')]).toEqual([posix, windows]);
});
