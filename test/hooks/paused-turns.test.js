import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { changes, claim, closeout, pause, resume } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { talkingAgent, wordsBySession } from '../support/talking.js';

const pathsIn = async (box, session) =>
  (await changes(box.guard(), { session })).flatMap(({ files }) => files.map(({ path }) => path)).sort();

test('three subagents finish in the paused session while an urgent one comes and goes', async () => {
  const box = scratch({ git: true });
  const task = await box.start('refactor');
  const main = talkingAgent(box);
  const subagents = ['a', 'b', 'c'].map((id) => talkingAgent(box, { id }));
  const [a, b, c] = subagents;
  await main.begins('task prompt');
  for (const subagent of subagents) await subagent.begins(`task for ${subagent.id}`);
  const report = (await a.write('artifacts/notes/a.md')).file;
  await main.ends('task delegated');

  await pause(box.guard(), { id: task });
  expect((await b.write('artifacts/notes/b.md')).file).toContain(task);
  const urgent = await box.start('urgent');
  expect(box.activeIds()).toEqual([urgent]);
  expect((await main.begins('urgent prompt')).additionalContext).toContain(urgent);
  await main.write('artifacts/notes/cause.md');
  await main.write('fix.js');
  expect(await a.write(report, 'second draft\n')).toMatchObject({ before: {}, after: {}, file: report });
  expect((await b.bash('echo b > b.js')).after).toEqual({});
  await a.ends('task a done');
  await c.says('task c thinks');
  await main.ends('urgent fixed');
  await closeout(box.guard(), { id: urgent });
  await b.ends('task b done');

  await resume(box.guard(), task);
  await c.write('artifacts/notes/c.md');
  await c.ends('task c done');
  expect((await main.begins('task again')).additionalContext).toContain(task);

  expect(box.activeIds()).toEqual([task]);
  expect(box.snapshot(`sessions/${task}/artifacts/notes`)).toEqual({
    'a.md': 'second draft\n',
    'b.md': 'x\n',
    'c.md': 'x\n',
  });
  expect(Object.keys(box.snapshot(`sessions/${urgent}/artifacts`))).toEqual(['notes/cause.md']);
  const words = wordsBySession(box);
  expect(words).toEqual({ [task]: expect.any(Array), [urgent]: ['urgent fixed', 'urgent prompt'] });
  expect(words[task]).toHaveLength(10);
  expect(box.events(urgent).filter(({ agent }) => subagents.some(({ id }) => id === agent))).toEqual([]);
  expect(box.events(task, 'left')).toHaveLength(3);
  expect(await pathsIn(box, urgent)).toEqual(['fix.js', `sessions/${urgent}/artifacts/notes/cause.md`]);
  expect(await pathsIn(box, task)).toContain('b.js');
});

test("a subagent started after the pause joins its parent's turn, and a claim lasts to the turn's end", async () => {
  const box = scratch();
  const task = await box.start('refactor');
  const [main, other] = [talkingAgent(box), talkingAgent(box, { conversation: 'other' })];
  await main.begins('go');
  await claim(
    box.guard({ actor: { kind: 'agent', agent: { id: main.id, host: 'claude', subagent: false } } }),
    ['src/**'],
  );
  await pause(box.guard(), { id: task });
  await box.start('urgent');
  expect((await talkingAgent(box, { id: 'late' }).begins('help')).additionalContext).toContain(task);
  await other.begins('fix it');
  expect((await other.write('src/a.js')).refused).toContain('claimed');
  await main.ends('done');
  expect((await other.write('src/a.js')).refused).toBeUndefined();
});

test("each agent's commands get its own session's variables, through the shim too", async () => {
  const box = scratch({ config: { changes: false } });
  await box.cli(['init', '--host', 'claude']);
  const task = await box.start('refactor');
  const send = async (input, env) =>
    (await box.run('sh', ['.session-guard/hooks/run.sh', 'claude'], { input, env })).stdout;
  const envFile = `${box.home}/env.sh`;
  const [main, sub] = [talkingAgent(box), talkingAgent(box, { id: 'sub' })];
  await main.event('SessionStart', {}, { CLAUDE_ENV_FILE: envFile });
  await sub.begins('work');
  await pause(box.guard(), { id: task });
  const urgent = await box.start('urgent');
  // The shim skips calls only for an agent that the hook saw distinctly after the session changed.
  await sleep(30);
  await main.begins('fix it');

  for (const [id, session] of [
    ['sub', task],
    [undefined, urgent],
    ['sub', task],
  ]) {
    expect(await talkingAgent(box, { id, send }).before('Bash', { command: 'npm test' })).toEqual({});
    expect((await box.sh(`. '${envFile}'; printenv ACTIVE_SESSION_ID`)).stdout.trim()).toBe(session);
  }
  expect((await sub.bash('echo $ACTIVE_SESSION_ID')).ran.stdout.trim()).toBe(task);
  expect((await main.bash('echo $ACTIVE_SESSION_ID')).ran.stdout.trim()).toBe(urgent);
});
