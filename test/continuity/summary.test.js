import { expect, test } from 'vitest';
import { summary } from '../../src/index.js';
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
    expect(stdout).toContain('claude-first: +4 -1 in 1 file (retry.js +4 -1)');
    expect(stdout).toContain('"test the jitter"');
    expect(stdout).not.toContain(KEY);
  }
  expect((await box.cli(['show', id, '--json'])).json.summary).toEqual(summary(box.guard(), id));
  expect(box.read(`sessions/${id}/session-summary.md`)).toContain(
    '- claude-first: +4 -1 in 1 file (`retry.js` +4 -1)',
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
