import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readAgent } from '../../src/agents/presence.js';
import { runHook } from '../../src/hooks/run.js';
import { callerEnv, NeedsOwnProcess, onBehalfOf, perCall, timeLeft } from '../../src/lib/caller.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const callerIn = (box, more) => ({ cwd: box.root, pid: process.pid, deadline: Date.now() + 20_000, ...more });

test('calls that interleave each keep their own environment, values and deadline', async () => {
  const names = perCall(() => []);
  const call = (name, allowed) =>
    onBehalfOf({ cwd: '/', pid: 1, deadline: Date.now() + allowed }, { NAME: name }, async () => {
      names().push(name);
      await new Promise((resume) => setTimeout(resume, 2));
      return [callerEnv().NAME, names(), timeLeft(5000)];
    });
  expect(await Promise.all([call('late', -1), call('early', 60_000)])).toEqual([
    ['late', ['late'], 1],
    ['early', ['early'], 5000],
  ]);
  expect(names()).toBeUndefined();
});

test.runIf(process.platform === 'linux')(
  "the client is found from the caller's process, not the handler's",
  async () => {
    const box = scratch();
    await box.start();
    const { child } = box.spawn('sleep', ['30']);
    const send = (text, env) => runHook('claude', text, env, { pid: child.pid });
    const agent = claudeAgent(box, { send });
    await agent.event('SessionStart');
    expect(readAgent(box.guard().workspace, agent.id).client.stamp).toMatch(`${child.pid} `);
  },
);

test('a lock is not waited for past the deadline, and the call is still judged', async () => {
  const box = scratch();
  const id = await box.start();
  await claudeAgent(box).event('SessionStart');
  // Without the pointer a hook takes the workspace's lock, which would be taken over once it had gone stale.
  fs.rmSync(box.path('.session-guard/state/active'));
  fs.mkdirSync(box.path('.session-guard/state/commit.lock'));
  const send = (text, env) => runHook('claude', text, env, { deadline: Date.now() + 50 });
  expect(await claudeAgent(box, { send }).before('Bash', { command: `rm -r sessions/${id}` })).toMatchObject({
    permissionDecision: 'deny',
    systemMessage: expect.stringContaining('Gave up waiting'),
  });
});

test('the server declines slash commands and approvals before they have any effect', async () => {
  const box = scratch();
  await box.start();
  const declined = [];
  const send = (text, env) => {
    const caller = { ...callerIn(box), forwarded: true };
    return runHook('claude', text, env, caller).catch((error) => void declined.push(error));
  };
  const agent = claudeAgent(box, { send, env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } });
  const before = box.snapshot();
  await agent.typed('session-closeout');
  await agent.before('Bash', { command: 'session-guard closeout' });
  expect(declined).toEqual([expect.any(NeedsOwnProcess), expect.any(NeedsOwnProcess)]);
  expect(box.snapshot()).toEqual(before);
  expect((await agent.before('Bash', { command: "session-guard close''out" })).permissionDecision).toBe(
    'deny',
  );
});

test('a call whose answer was lost is answered alike the second time, and logged once', async () => {
  const box = scratch();
  const id = await box.start();
  const send = async (text, env) => {
    await new Promise((resume) => setTimeout(resume, 15));
    const retryOf = Date.now();
    const lost = await runHook('claude', text, env);
    expect(await runHook('claude', text, env, { retryOf })).toBe(lost);
    return lost;
  };
  const agent = claudeAgent(box, { send });
  expect((await agent.event('UserPromptSubmit', { prompt: 'Begin' })).additionalContext).toContain(id);
  await agent.write('src/a.js');
  await agent.bash('echo b > src/b.js');
  await agent.bash('rm -r sessions');
  expect(box.events(id, 'wrote').map(({ path }) => path)).toEqual(['src/a.js', 'src/b.js']);
  expect(box.events(id, 'refused')).toHaveLength(1);
});
