import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claim } from '../../src/index.js';
import { closeIfIdle } from '../../src/lifecycle/idle.js';
import { leave, recordPresence } from '../../src/sessions/attendance.js';
import { recordEvents } from '../../src/sessions/events.js';
import { show } from '../../src/sessions/queries.js';
import { scratch } from '../support/scratch.js';

const AGENT = { env: { CLAUDECODE: '1' } };

async function busy(topic = 'fix login') {
  const box = scratch();
  const id = await box.start(topic);
  const guard = box.guard();
  const { session } = show(guard);
  const join = (name, more) =>
    recordPresence(guard, { id: name, host: 'claude', subagent: false, ...more }, session);
  return { box, id, guard, session, join };
}

describe('status', () => {
  test('shows the agents, the claims and what to do next', async () => {
    const { box, id, guard, session, join } = await busy();
    join('gone', { host: 'codex' });
    join('main');
    join('sub', { parent: 'main' });
    leave(guard, 'gone', session);
    recordEvents(guard, session, ...['a', 'a', 'b'].map((path) => ({ type: 'wrote', agent: 'sub', path })));
    await claim(guard, ['src/**'], { reason: 'renaming', ttl: '49h' });
    await box.cli(['off']);
    const { stdout } = await box.cli(['status']);
    const steady = stdout
      .replaceAll(id, 'ID')
      .replace(box.root, 'ROOT')
      .replace(/\d+[sm] ago/g, '0s ago');
    expect(steady.replace(/(?<=\S) {2,}/g, ' | ')).toMatchInlineSnapshot(`
      "Active: ID
        Topic | fix login
        Started | 0s ago, last activity 0s ago
        Artifacts | ROOT/sessions/ID/artifacts/

      The hooks are paused on this machine, so agents are not guarded.

      Agents: 2 live of 3
        agent | parent | state | last seen | files | last file | task
        main | - | working | 0s ago | 0 | - | -
        sub | main | working | 0s ago | 2 | b | -
        gone | - | left | 0s ago | 0 | - | -

      Claims
        src/** | script | 2d left | renaming

      Next
        session-guard on | guard the agents again
        session-guard changes | see all that the agents changed
        session-guard next | hand off to a new session
        session-closeout | summarise, back up and end this one
      "
    `);
    expect((await box.cli(['status', '--json'])).json).toMatchObject({
      agents: expect.arrayContaining([expect.objectContaining({ id: 'sub', filesWritten: ['a', 'b'] })]),
      claims: [{ glob: 'src/**' }],
      hooksPaused: true,
    });
  });

  test('stays on one screen with many agents', async () => {
    const { box, join } = await busy();
    for (let n = 0; n < 50; n++) join(`agent${n}`);
    const { stdout } = await box.cli(['status']);
    expect(stdout).toContain('and 42 more');
    expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  });

  test('offers to resume after an idle closure, though not to a subagent', async () => {
    const { box, id } = await busy();
    await closeIfIdle(box.guard({ now: () => new Date(Date.now() + 3 * 86_400_000) }));
    expect((await box.cli(['status'], AGENT)).stdout).toMatch(
      new RegExp(`closed as idle.*resume ${id}`, 's'),
    );
    const subagent = await box.cli(['status'], { env: { SESSION_GUARD_AGENT: 'worker' } });
    expect(subagent.stdout).not.toMatch(/resume|session-start/);
  });

  test('names a repair to a person, and no command to an agent', async () => {
    const { box } = await busy();
    await box.cli(['off']);
    const commands = /session-(guard|closeout|start)\b/;
    expect((await box.cli(['status'], AGENT)).stdout.replace(box.root, '')).not.toMatch(commands);
    box.write('sessions/session-rogue/metadata.json', { status: 'active' });
    expect((await box.cli(['status'])).stdout).toMatch(
      /2 sessions say they are active.*session-guard doctor/s,
    );
    expect((await box.cli(['status'], AGENT)).stdout.replace(box.root, '')).not.toMatch(commands);
  });
});

describe('statusline', () => {
  test("finds the workspace in Claude Code's JSON, even if the pipe stays open", async () => {
    const { box, join } = await busy();
    join('main');
    const { child, done } = box.spawn('session-guard', ['statusline'], { cwd: box.home });
    child.stdin.write(JSON.stringify({ cwd: box.home, workspace: { project_dir: box.root } }));
    expect((await done).stdout).toMatch(/^● fix login · \d+[sm] · 1 agent\n$/);
  });

  test('does not wait for a silent pipe', async () => {
    const { box } = await busy();
    expect((await box.spawn('session-guard', ['statusline']).done).stdout).toContain('fix login');
  });

  test('a prompt that expands it again runs nothing', async () => {
    const { box } = await busy('$(touch a) `touch b` 5%');
    const { stdout } = await box.run('bash', ['-c', 'PS1=$(session-guard statusline); echo "${PS1@P}"']);
    expect(stdout).toContain('touch a');
    expect([box.exists('a'), box.exists('b')]).toEqual([false, false]);
  });

  test('never fails, and is silent where the guard is not in use', async () => {
    const box = scratch();
    const line = async (script, input = '') => {
      const { code, stdout, stderr } = await box.sh(script, { input });
      expect([code, stderr]).toEqual([0, '']);
      return stdout;
    };
    expect(await line('session-guard statusline', '{"cwd": 5')).toBe('');
    expect(await line('session-guard statusline -C nowhere')).toBe('');
    expect(await line('mkdir gone; cd gone; rmdir ../gone; session-guard statusline')).toBe('');
    expect(fs.readdirSync(box.root)).toEqual([]);
    box.write('.session-guard/config.json', '{');
    expect(await line('session-guard statusline <&-')).toBe('no active session\n');
    box.write('sessions/session-x/metadata.json', '{');
    expect(await line('session-guard statusline')).toBe('session state damaged\n');
  });
});
