import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ensure, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';

test('the shell variables follow the session through a conversation', async () => {
  const box = scratch({ name: AWKWARD_NAME, config: {} });
  const envFile = `${box.home}/env.sh`;
  await claudeAgent(box).event('SessionStart', {}, { CLAUDE_ENV_FILE: envFile });
  const cached = fs.readFileSync(envFile, 'utf8');
  const inShell = async () => {
    const line = `${cached}\nprintf '%s|%s' "$ACTIVE_SESSION_ID" "$SESSION_ARTIFACTS_DIR"`;
    const { stdout, stderr } = await box.run('bash', ['-c', line], { env: { ACTIVE_SESSION_ID: 'stale' } });
    return stdout + stderr;
  };
  expect(await inShell()).toBe('|');
  const id = await box.start();
  expect(await inShell()).toBe(`${id}|${box.root}/sessions/${id}/artifacts`);

  await claudeAgent(box).event('SessionStart', { source: 'compact' }, { CLAUDE_ENV_FILE: envFile });
  expect(fs.readFileSync(envFile, 'utf8')).toBe(cached);
});

test('an agent is briefed at its start, after compaction, and once when the session changes', async () => {
  const box = scratch();
  const first = await box.start('first');
  const [main, sub] = [claudeAgent(box), claudeAgent(box, { id: 'sub' })];
  for (const answer of [
    await main.event('SessionStart'),
    await sub.event('SubagentStart'),
    await main.event('SessionStart', { source: 'compact' }),
  ]) {
    expect(answer.additionalContext).toMatch(new RegExp(`${first}.*"first".*${first}/artifacts/`, 's'));
  }
  expect(await main.event('UserPromptSubmit')).toEqual({});

  await box.cli(['closeout', first]);
  const second = await box.start('second');
  expect((await main.event('UserPromptSubmit')).additionalContext).toContain(second);
  expect((await sub.bash('true')).after.additionalContext).toContain(second);
  expect((await sub.bash('true')).after).toEqual({});
});

test('a long handoff is cut so that the briefing fits in 2,000 characters', async () => {
  const box = scratch({ config: {} });
  box.write('sessions/session-1/metadata.json', {
    status: 'active',
    previous_session: 'session-0',
    handoff: 'go on '.repeat(2000),
  });
  const { additionalContext } = await claudeAgent(box).event('SessionStart');
  expect(additionalContext).toMatch(/Handoff from session-0:\n> go on.*handoff\.md\)$/s);
  expect(additionalContext.length).toBeLessThanOrEqual(2000);
});

test('the end of a turn or of a conversation never ends the session', async () => {
  const box = scratch();
  const id = await box.start();
  for (const name of ['SessionStart', 'Stop', 'SessionEnd']) await claudeAgent(box).event(name);
  expect(box.activeIds()).toEqual([id]);
  expect((await box.cli(['status', '--json'])).json.agents).toMatchObject([
    { id: 'claude-main', live: false },
  ]);
});

describe('the idle timeout', () => {
  const TWO_DAYS_AGO = Date.now() / 1000 - 2 * 86_400;

  async function idleSession(config) {
    const box = scratch({ config });
    const id = await box.start();
    for (const name of Object.keys(box.snapshot(`sessions/${id}`))) {
      fs.utimesSync(box.path(`sessions/${id}`, name), TWO_DAYS_AGO, TWO_DAYS_AGO);
    }
    return { box, id };
  }

  test('is applied and announced when a conversation starts, and a main agent may resume', async () => {
    const { box, id } = await idleSession();
    await box.cli(['status']);
    expect(box.activeIds()).toEqual([id]);

    const answer = await claudeAgent(box).event('SessionStart');
    expect(answer.systemMessage).toContain(`Closed ${id}`);
    expect(box.readJson(`sessions/${id}/metadata.json`)).toMatchObject({
      status: 'closed',
      closed_at: expect.any(String),
    });
    expect(box.exists(`.swarm/backups/${id}.tar`)).toBe(true);
    expect((await claudeAgent(box, { id: 'sub' }).bash(`session-guard resume ${id}`)).refused).toBeDefined();
    expect((await claudeAgent(box).bash(`session-guard resume ${id}`)).ran.code).toBe(0);
  });

  test('is applied by the next start', async () => {
    const { box, id } = await idleSession();
    expect(await box.cli(['start', 'fresh'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`Closed ${id}`),
    });
  });

  test.each([
    ['a file written by hand', (box, id) => box.write(`sessions/${id}/artifacts/docs/a.md`, 'x')],
    ["an agent's call", (box) => claudeAgent(box).before('Read', { file_path: box.path('x') })],
    ['"off"', (box) => box.write('.session-guard/config.json', { idleTimeout: 'off' })],
  ])('is put off by %s', async (_name, act) => {
    const { box, id } = await idleSession();
    await act(box, id);
    expect((await ensure(box.guard())).session.id).toBe(id);
  });

  test('does not count from created_at', async () => {
    const box = scratch();
    const { session } = await start(box.guard({ now: () => new Date('2020-01-01') }), 'long ago');
    expect((await ensure(box.guard())).session.id).toBe(session.id);
  });
});

test('where no start event follows compaction, the next prompt carries the briefing', async () => {
  const box = scratch();
  const id = await box.start();
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  await agent.event('PreCompact');
  expect((await agent.event('UserPromptSubmit')).additionalContext).toContain(id);
  expect(await agent.event('UserPromptSubmit')).toEqual({});
});

test('what was refused with no session active is in the log of the next session, and of no later one', async () => {
  const box = scratch({ config: {} });
  const agent = claudeAgent(box);
  await agent.write('.session-guard/config.json', '{"protect": false}');
  expect(box.events(await box.start(), 'refused')).toMatchObject([
    { agent: agent.id, reason: 'guard-files' },
  ]);
  await box.cli(['closeout']);
  expect(box.events(await box.start('next'), 'refused')).toEqual([]);
});
