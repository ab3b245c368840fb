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
