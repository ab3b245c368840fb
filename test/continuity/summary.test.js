import { expect, test } from 'vitest';
import { summary } from '../../src/index.js';
import { project } from '../protect/team.js';
import { conversation, KEY, workspace } from './support.js';

test('closeout and show print the words, and nothing that git would take holds them', async () => {
  const { box, id } = await workspace();
  const agent = await conversation(box, 'first', `Add quince retries with ${KEY}`, 'Looking.');
  await agent.write('retry.js', 'a\nb\n');
  await agent.write('retry.js', 'a\nc\nd\n');
  await agent.write(`sessions/${id}/artifacts/notes/plan.md`, '- [ ] test the jitter\n');
  await agent.say({ role: 'assistant', text: 'The medlar backoff is in.' });

  for (const command of ['closeout', 'show']) {
    const { stdout } = await box.cli([command, id]);
    expect(stdout).toMatch(
      /^Asked and answered\n.*claude-first\n +asked: +"Add quince.*\n +replied: "The medlar/,
    );
    expect(stdout).toMatch(/claude-first: \+4 -0 in 2 files \(retry.js \+3 -0, .*plan.md \+1 -0\)/);
    expect(stdout).toContain('"test the jitter"');
    expect(stdout).not.toContain(KEY);
  }
  expect((await box.cli(['show', id, '--json'])).json.summary).toEqual(summary(box.guard(), id));
  expect(box.read(`sessions/${id}/session-summary.md`)).toContain(
    '- claude-first: +4 -0 in 2 files (`retry.js` +3 -0, ',
  );
  box.git('add', '--all');
  expect(box.git('diff', '--cached', '--text')).toContain('test the jitter');
  expect(box.git('diff', '--cached', '--text')).not.toMatch(/quince|medlar/);
});

test('a long session keeps its first and last turns, and counts the rest', async () => {
  const { box } = await workspace();
  const agent = await conversation(box, 'long', 'ask 0', 'reply 0');
  const turn = (n) => [
    { role: 'user', text: `ask ${n}` },
    { role: 'assistant', text: `reply ${n}` },
  ];
  await agent.say(...Array.from({ length: 29 }, (_, n) => turn(n + 1)).flat());
  const { turns, omittedTurns } = summary(box.guard());
  expect([turns.length, omittedTurns]).toEqual([20, 10]);
  expect([4, 5, 19].map((n) => turns[n].reply)).toEqual(['reply 4', 'reply 15', 'reply 29']);
});

test('the summary counts the work that stands, as diff does, and not what was discarded or undone', async () => {
  const { box, join } = project();
  await box.start();
  const agent = await join('main');
  await agent.edit('README.md', 'one', 'discarded');
  await agent.bash('git reset --hard');
  await agent.write('scratch.js', 'console.log(1);\n');
  await agent.bash('rm scratch.js');
  await agent.edit('src/b.ts', 'one', 'undone');
  await box.cli(['undo', 'src/b.ts']);
  await agent.edit('src/a.ts', 'one', 'first try');
  await agent.edit('src/a.ts', 'first try', 'second\ntry');
  await agent.bash('git stash');
  await agent.bash('git stash pop');

  const files = [{ path: 'src/a.ts', added: 2, removed: 1 }];
  expect((await box.cli(['diff', '--agent', agent.id, '--json'])).json.files).toMatchObject(files);
  expect(summary(box.guard()).diffstat).toEqual([{ agent: agent.id, files }]);
  const [id] = box.sessionIds();
  await box.cli(['closeout', id]);
  expect(box.read(`sessions/${id}/session-summary.md`)).not.toMatch(/(README.md|b\.ts)` \(committed/);
});

test('work that was committed on another branch still counts', async () => {
  const { box, join } = project();
  await box.start();
  const agent = await join('main');
  await agent.bash('git switch -c feature');
  await agent.edit('src/a.ts', 'one', 'export const retries = 3;');
  await agent.bash('rm src/b.ts');
  await agent.bash('git commit -m Retry src && git switch main');
  expect(box.read('src/a.ts')).toBe('one\ntwo\n');
  expect(summary(box.guard()).diffstat).toEqual([
    {
      agent: agent.id,
      files: [
        { path: 'src/a.ts', added: 1, removed: 1 },
        { path: 'src/b.ts', added: 0, removed: 2 },
      ],
    },
  ]);
});
