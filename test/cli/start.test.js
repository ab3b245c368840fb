import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

describe('a second start', () => {
  test.each(['N\n', '\n', 'maybe\n'])('asks on a terminal, and %j cancels', async (answer) => {
    const box = scratch();
    const first = await box.start('first topic');
    const tty = terminal(box, 'session-start second');
    await tty.waitFor('[y/N]');
    expect(tty.output()).toMatch(new RegExp(`${first}.*first topic.*Age.*Live agents`, 's'));
    tty.type(answer);
    expect((await tty.done).code).toBe(1);
    expect(box.sessionIds()).toEqual([first]);
    expect(box.activeIds()).toEqual([first]);
  });

  test.each(['', '--force'])('with "%s" and y completes the old session and starts the new', async (flag) => {
    const box = scratch();
    const first = await box.start('first');
    const tty = terminal(box, `session-start second ${flag}`);
    await tty.waitFor('[y/N]');
    tty.type('y\n');
    expect((await tty.done).code).toBe(0);
    expect(box.activeIds()).toEqual([expect.stringMatching(/-second$/)]);
    expect(box.readJson(`sessions/${first}/metadata.json`)).toMatchObject({
      status: 'completed',
      end_reason: 'replaced',
    });
    expect(box.events(first, 'approved')).toMatchObject([{ agent: 'person', reason: 'terminal' }]);
    expect(box.exists(`.swarm/backups/${first}.tar`)).toBe(true);
  });

  test('ends with 130 on Ctrl-C, and changes nothing', async () => {
    const box = scratch();
    const first = await box.start();
    const tty = terminal(box, 'session-start second');
    await tty.waitFor('[y/N]');
    tty.type('\x03');
    expect((await tty.done).code).toBe(130);
    expect(box.activeIds()).toEqual([first]);
  });

  test('holds no lock while it asks, and the answer is void if the session has changed', async () => {
    const box = scratch();
    const first = await box.start('first');
    const tty = terminal(box, 'session-start mine');
    await tty.waitFor('[y/N]');
    await box.cli(['closeout', first]);
    const other = await box.start('other');
    tty.type('y\n');
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).toContain('changed in the meantime');
    expect(box.activeIds()).toEqual([other]);
    expect(fs.readdirSync(box.path('.swarm/backups'))).toEqual([
      '.gitignore',
      `${first}.json`,
      `${first}.tar`,
    ]);
  });

  test.each(['session-start second', 'session-start --force second', 'yes | session-start --force second'])(
    'is refused at once with no terminal: %s',
    async (line) => {
      const box = scratch();
      const first = await box.start();
      const { code, stderr } = await box.sh(line);
      expect(code).toBe(1);
      expect(stderr).toMatch(
        new RegExp(`Active: +${first}.*Attempted: second.*Use the.*Close it out.*Force`, 's'),
      );
      expect(box.sessionIds()).toEqual([first]);
    },
  );

  test.each([
    'CLAUDECODE',
    'AI_AGENT',
    'CODEX_THREAD_ID',
    'GEMINI_CLI',
    'OPENCODE',
    'CURSOR_AGENT',
    'COPILOT_CLI',
    'SESSION_GUARD_AGENT',
  ])('is refused on a terminal under %s, and shows no way round', async (marker) => {
    const box = scratch();
    const first = await box.start();
    const tty = terminal(box, 'session-start --force second', { env: { [marker]: '1' } });
    expect((await tty.done).code).toBe(1);
    expect(tty.output()).toContain(`${first}/artifacts/`);
    expect(tty.output()).not.toMatch(/y\/N|--force|closeout/);
    expect(box.sessionIds()).toEqual([first]);
  });
});

describe('a topic', () => {
  test.each(["it's", '$(touch x)', '../x', '日本語', '🎉🎉', 'x'.repeat(5000), '--force', 'a\x1b[2Jb\nc'])(
    'is kept as typed, with a safe id: %#',
    async (topic) => {
      const box = scratch();
      const id = await box.start(topic);
      expect(id).toMatch(/^session-\d{8}-\d{6}-[a-z0-9][a-z0-9-]{0,47}$/);
      expect(box.readJson(`sessions/${id}/metadata.json`).topic).toBe(topic);
      expect(fs.readdirSync(box.root)).toEqual(['.session-guard', 'sessions']);
      for (const command of ['status', 'list', 'show'])
        expect((await box.cli([command])).stdout).not.toContain('\x1b');
    },
  );

  test.each([[[]], [['']], [['  ']]])('that is empty is a usage error: %j', async (args) => {
    const box = scratch();
    const { code, json } = await box.run('session-start', ['--json', ...args]);
    expect([code, json.ok, json.error.code]).toEqual([2, false, 'usage']);
    expect(box.snapshot()).toEqual({});
  });
});
