import { describe, expect, test } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { payloadOf } from '../hosts/payloads.js';
import { PROTOCOLS } from '../hosts/protocols.js';
import { connect } from '../support/acp.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE } from '../support/scratch.js';
import { project, sample, twoAgents } from './team.js';

describe.each(sample(Object.entries(PROTOCOLS).reverse()))('%s', (host, { hear, entry = host, hookEnv }) => {
  let sent = 0;
  const send = async (box, name, swaps) => {
    const fields = payloadOf(host, name, box.root, swaps);
    // With the same time or id, a second call would be the first one delivered again.
    if (fields.timestamp) fields.timestamp = new Date(Date.now() + ++sent).toISOString();
    if (fields.tool_use_id) fields.tool_use_id += `-${name.startsWith('before') ? ++sent : sent}`;
    const payload = JSON.stringify(fields);
    return hear(JSON.parse((await runHook(entry, payload, { ...box.env, ...hookEnv })) || '{}'));
  };

  test('is refused a discard, a sweep, and the first write over lines', async () => {
    const { box, owner } = await twoAgents();
    await owner.write('a.md', 'theirs\n');
    for (const command of ['git reset --hard', 'git add -A'])
      expect((await send(box, 'before-shell', { pwd: command })).refusal).toMatch(
        /claude-owner.*ask the person/s,
      );
    expect((await send(box, 'before-write')).refusal).toContain('> 1: theirs');
    expect((await send(box, 'before-write')).refusal).toBeUndefined();
  });

  test('has its work protected, and hears when it is lost', async () => {
    const { box, join } = project();
    const other = await join('other');
    await send(box, 'before-write');
    box.write('a.md', 'hello\n');
    await send(box, 'after-write');
    expect(await other.refusalOf('rm a.md')).toContain(`${host}-`);
    await other.bash(`node -e "fs.rmSync('a.md')"`);
    const heard = [await send(box, 'before-write'), await send(box, 'after-write')];
    expect(heard.filter(({ context }) => context?.includes('your uncommitted work in a.md'))).toHaveLength(1);
  });
});

test("through the ACP proxy, an agent is refused another's work, and its own is protected", async () => {
  const { box, owner, caller } = await twoAgents();
  const client = await connect(box);
  const id = await client.open();
  expect(await client.ask(id, 'write src/a.ts')).toMatch(/^refused: .*claude-owner.*retries = 3/s);
  expect(await client.ask(id, 'run git stash')).toMatch(/^refused: .*claude-owner/s);
  expect(await client.ask(id, 'write src/a.ts')).toBe('read back: hello');
  expect(await caller.refusalOf('git restore src/a.ts')).toContain('src/a.ts');
  await owner.event('Stop');
  expect(await caller.refusalOf('git add -u')).toBeUndefined();
  await client.close();
});

test('the shim skips no command that is refused, nor the call that carries a message', async () => {
  const { box, owner } = await twoAgents();
  box.git('config', 'alias.wipe', 'reset --hard');
  const send = async (input, env) =>
    (await box.run('sh', [`${PACKAGE}/hooks/run.sh`, 'claude'], { input, env })).stdout;
  const [caller, victim] = ['caller', 'owner'].map((conversation) =>
    claudeAgent(box, { conversation, send }),
  );
  await caller.bash('git status');
  for (const command of [
    'git stash',
    'git wipe',
    "git -C '' wipe",
    `git status&&rtk git -C ${box.root} --no-pager add .`,
    'git</dev/null -c a.b=c switch other',
    'gh pr checkout 7',
  ])
    expect([command, (await caller.before('Bash', { command })).permissionDecision]).toEqual([
      command,
      'deny',
    ]);

  await owner.before('Read', { file_path: box.path('README.md') });
  await caller.bash(`node ${box.write('../job.cjs', "require('fs').rmSync('src/draft.ts')")}`);
  const answer = await victim.before('Read', { file_path: box.path('README.md') });
  expect(answer.additionalContext).toContain('src/draft.ts');
});
