import { expect, test } from 'vitest';
import { closeout } from '../../src/lifecycle/closeout.js';
import { preWrite } from '../../src/writes/pre-write.js';
import { runOffered, script, withPrivateFiles } from '../kept/support.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const KEY = 'a key that git must never take';

const WAYS = {
  'an edit tool': (box) => claudeAgent(box).write('artifacts/dump [1].json', KEY),
  'a client that ignores the redirect': (box) =>
    claudeAgent(box).write('artifacts/dump.json', KEY, { dropRewrite: true }),
  'a script': (box) => box.write(preWrite(box.guard(), 'artifacts/dump.json'), KEY),
  async 'a command that follows the refusal'(box) {
    const agent = claudeAgent(box);
    const { refused } = await agent.bash(`echo ${KEY} > artifacts/dump.json`);
    await agent.bash(`echo ${KEY} > ${/use (\S+) instead/.exec(refused)[1]}`);
  },
  async 'an agent in a worktree'(box) {
    box.git('worktree', 'add', '--quiet', '../tree');
    const agent = claudeAgent(box, { cwd: box.path('../tree') });
    await agent.write('artifacts/dump.json', KEY);
    box.write('../tree/artifacts/by-script.json', KEY);
    await agent.event('Stop');
  },
};

test.each(Object.keys(WAYS))('an ignored file stays ignored when it is redirected for %s', async (way) => {
  const box = scratch({ git: true });
  box.write('.gitignore', '/artifacts/\n');
  box.git('add', '.');
  box.git('commit', '--quiet', '--message=Ignore artifacts');
  const id = await box.start();
  await claudeAgent(box, { id: 'helper' }).write('PLAN.md', 'a plan');
  await WAYS[way](box);
  const shown = (await box.cli(['changes', '--diff', '--raw'])).stdout;
  expect([shown.includes('a plan'), shown.includes(KEY)]).toEqual([true, false]);
  await closeout(box.guard(), { id });

  expect(Object.values(box.snapshot(`sessions/${id}/artifacts`)).join()).toContain(KEY);
  box.git('add', '--all');
  const staged = box.git('diff', '--cached');
  expect(staged).toContain('+a plan');
  expect(staged).not.toContain(KEY);
});

test('an ignored artifact that a command or a script removes can be brought back', async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('.git/info/exclude', '/artifacts/\n');
  await box.start();
  const { file } = await claudeAgent(box, { conversation: 'other' }).write('artifacts/dump.json', KEY);
  await agent.event('UserPromptSubmit', { prompt: 'Tidy up' });
  await runOffered(box, (await script(box, agent, `rm ${file}`)).systemMessage);
  await runOffered(box, (await agent.bash(`rm ${file}`)).after.systemMessage);
  expect(box.read(file)).toBe(KEY);
});
