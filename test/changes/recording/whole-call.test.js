import { expect, test } from 'vitest';
import { changes, undo } from '../../../src/index.js';
import { twoAgents } from '../../protect/team.js';
import { project, tree } from '../engine.js';

test('what git did and what else one script did are one change, which one undo takes back', async () => {
  const { box, owner, caller } = await twoAgents();
  const before = tree(box.root);
  box.write('../fresh.sh', 'git reset --quiet --hard; git clean -fdxq\n');
  const { after } = await caller.bash('sh ../fresh.sh');

  const wreck = changes(box.guard(), { diff: true }).at(-1);
  expect(wreck.files.map(({ path, diff }) => [path, diff !== '']).sort()).toEqual(
    ['a', 'b', 'draft', 'mine'].map((name) => [`src/${name}.ts`, true]),
  );
  expect(wreck.byGit).toBeUndefined();
  expect(after.systemMessage.match(/undo --change \w+/g)).toEqual([`undo --change ${wreck.id}`]);
  const { additionalContext } = await owner.before('Bash', { command: 'make' });
  expect(additionalContext, 'though the clean took the note that the owner is live').toContain(wreck.id);

  await undo(box.guard(), { change: wreck.id });
  expect(tree(box.root)).toEqual(before);
});

test('a file that one command ignores and deletes can be brought back', () => {
  const ws = project();
  ws.agent('ann').write('drafts/plan.md', 'The plan\n');
  const [change] = ws.agent('bob').run('echo drafts/ > .gitignore; rm -r drafts');
  ws.undoChange(change);
  expect(ws.box.read('drafts/plan.md')).toBe('The plan\n');
});

test("writing a file's present text again does not take a running command's lines", () => {
  const ws = project({ 'a.txt': 'one\n' });
  const end = ws.agent('ann').begin({ tool: 'Bash', command: './generate' });
  ws.box.write('a.txt', 'one\ntwo\n');
  ws.agent('bob').write('a.txt', 'one\ntwo\n');
  end();
  expect(ws.blame('a.txt')).toEqual(['one:-', 'two:ann']);
});

test('a rename stays whole while a command that may set files aside is running', () => {
  const ws = project();
  ws.agent('ann').write('a.txt', 'one\n');
  const end = ws.agent('bob').begin({ tool: 'Bash', command: 'npx lint-staged' });
  ws.agent('cy').run('mv a.txt b.txt');
  end();
  expect(ws.blame('b.txt')).toEqual(['one:ann']);
});

test.each([
  ['through a passing name', ['mv a.txt c.txt', 'mv c.txt d.txt'], 'd.txt'],
  ['to a name that it has just freed', ['mv b.txt c.txt', 'mv a.txt b.txt'], 'b.txt'],
  ['and git restore the old name', ['mv a.txt c.txt', 'git checkout -q a.txt'], 'c.txt'],
  ['away and back', ['mv a.txt c.txt', 'mv c.txt a.txt'], 'a.txt'],
])('lines keep their writer when other hooks see a script move their file %s', (_, moves, name) => {
  const ws = project({ 'a.txt': 'first\n', 'b.txt': 'other\n' });
  ws.agent('ann').write('a.txt', 'one\n');
  ws.agent('bob').around({ tool: 'Bash', command: './reorganize' }, () => {
    for (const move of moves) {
      ws.sh(move);
      ws.look();
    }
  });
  expect(ws.blame(name)).toEqual(['one:ann']);
});
