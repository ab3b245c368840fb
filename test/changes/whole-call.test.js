import { expect, test } from 'vitest';
import { changes, undo } from '../../src/index.js';
import { twoAgents } from '../protect/team.js';
import { project, tree } from './engine.js';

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
