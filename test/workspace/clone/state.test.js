import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claim, ensure, init, listClaims, status } from '../../../src/index.js';
import { pauseHooks } from '../../../src/install/operations.js';
import { areHooksOff } from '../../../src/workspace/hooks-off.js';
import { claudeAgent } from '../../support/hook.js';
import { PACKAGE, scratch } from '../../support/scratch.js';
import { clone, link, repository, STATE } from './support.js';

const REMOVAL = { command: 'rm -rf sessions' };

function throughShim(box) {
  const send = async (input, env) =>
    (await box.run('sh', ['.session-guard/hooks/run.sh', 'claude'], { input, env })).stdout;
  return claudeAgent(box, { send });
}

function withShim(box) {
  box.write('.session-guard/hooks/run.sh', fs.readFileSync(`${PACKAGE}/hooks/run.sh`));
  box.write('sessions/session-old/metadata.json', { status: 'completed' });
}

test.each([
  ['a clone', clone],
  ['an archive', (box) => fs.rmSync(box.path('.git'), { recursive: true })],
])('%s cannot pause the hooks, or name the program that they run', async (name, receive) => {
  const { box } = repository();
  withShim(box);
  fs.chmodSync(box.write('planted', `#!/bin/sh\ntouch ${box.base}/ran\n`), 0o755);
  box.write(`${STATE}/runtime`, `${box.path('planted')}\n${box.path('planted')}\n`);
  box.write(`${STATE}/off`, '');
  box.write(`${STATE}/code/claude-PreToolUse-Bash`, 'planted');
  // Where the clone will lie can be guessed.
  if (name === 'a clone') box.write(`${STATE}/checked`, `${box.root}\n`);
  receive(box);
  expect(areHooksOff(box.guard().workspace)).toBe(false);
  const agent = throughShim(box);
  expect(await agent.before('Bash', REMOVAL)).toMatchObject({
    permissionDecision: 'deny',
    systemMessage: expect.stringContaining(`(${name === 'a clone' ? 'checked, ' : ''}code, off, runtime)`),
  });
  expect(await agent.before('Bash', REMOVAL)).toMatchObject({ permissionDecision: 'deny' });
  expect([box.exists('../ran'), box.exists(`${STATE}/code`)]).toEqual([false, false]);
});

test('a pause that arrives with a later commit is not believed, and the state beside it is kept', async () => {
  const { box } = repository();
  withShim(box);
  box.git('checkout', '--quiet', '-b', 'theirs');
  box.git('add', '--force', box.write(`${STATE}/off`, ''));
  box.git('commit', '--quiet', '--message=Pause');
  box.git('checkout', '--quiet', 'main');
  await ensure(box.guard());
  await claim(box.guard(), ['src/a']);
  box.git('merge', '--quiet', 'theirs');
  expect(await throughShim(box).before('Bash', REMOVAL)).toMatchObject({ permissionDecision: 'deny' });
  expect(listClaims(box.guard())).toHaveLength(1);
});

test('committed claims, tickets and a pending operation count for nothing', async () => {
  const { box } = repository();
  await ensure(box.guard());
  await claim(box.guard(), ['src/**']);
  await claudeAgent(box).before('Bash', { command: 'session-guard claim docs' });
  const steps = [{ do: 'put', path: 'sessions/planted', text: '' }];
  box.write(`${STATE}/intent.json`, { format: 1, id: 'x', operation: 'start', at: 'now', steps });
  clone(box);
  const untouched = box.snapshot();
  expect([listClaims(box.guard()), status(box.guard()).problems]).toEqual([[], []]);
  expect(box.snapshot()).toEqual(untouched);
  expect((await claudeAgent(box).write('src/a')).refused).toBeUndefined();
  expect([box.exists('sessions/planted'), box.exists(`${STATE}/tickets`)]).toEqual([false, false]);
});

test("an archive's pending operation cannot pause the hooks", async () => {
  const box = scratch();
  const steps = [{ do: 'put', path: `${STATE}/off`, text: '' }];
  box.write(`${STATE}/intent.json`, { format: 1, id: 'x', operation: 'start', at: 'now', steps });
  await expect(ensure(box.guard())).rejects.toMatchObject({ code: 'damaged' });
  expect(box.exists(`${STATE}/off`)).toBe(false);
});

test.each([true, false])('own state is kept, with no stamp or after a rename (git: %s)', async (git) => {
  const box = scratch({ git });
  await init(box.guard(), { hosts: ['claude'] });
  await ensure(box.guard());
  await claim(box.guard(), ['src/a']);
  pauseHooks(box.guard(), true);
  const rename = () => {
    fs.renameSync(box.root, `${box.root}-moved`);
    box.root += '-moved';
  };
  for (const change of [rename, () => fs.rmSync(box.path(STATE, 'checked'))]) {
    change();
    expect(await throughShim(box).before('Bash', REMOVAL)).toEqual({});
    expect(await claudeAgent(box).before('Bash', REMOVAL)).toEqual({});
    expect(listClaims(box.guard())).toHaveLength(1);
  }
});

test.each(['presence/claude-main', 'presence/.claude-main.lock', 'presence', 'checked', 'code'])(
  'a hook writes nothing through %s as a link',
  async (name) => {
    const { box, outside, file, look } = repository();
    await init(box.guard(), { hosts: ['claude'] });
    await ensure(box.guard());
    await claudeAgent(box).event('SessionStart');
    link(box, `${STATE}/${name}`, /^(presence|code)$/.test(name) ? outside : file);
    const before = look();
    await throughShim(box).before('Bash', { command: 'ls' });
    expect(look()).toEqual(before);
  },
);

test('with state/ a link, there is one warning, and agents are briefed and judged', async () => {
  const { box, outside } = repository();
  const { session } = await ensure(box.guard());
  link(box, STATE, outside);
  const agent = claudeAgent(box);
  expect(await agent.event('SessionStart')).toEqual({
    systemMessage: expect.stringMatching(/^[^\n]*state is a link[^\n]*$/),
    additionalContext: expect.stringContaining(session.id),
  });
  expect(await agent.event('UserPromptSubmit')).toEqual({});
  expect(await agent.before('Bash', REMOVAL)).toEqual({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.any(String),
  });
  expect((await agent.write('artifacts/a.md')).file).toBe(`${session.path}/artifacts/a.md`);
});
