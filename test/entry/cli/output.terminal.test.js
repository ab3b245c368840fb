import { expect, test } from 'vitest';
import { recordPresence } from '../../../src/sessions/attendance.js';
import { recordEvents } from '../../../src/sessions/events.js';
import { show } from '../../../src/sessions/queries.js';
import { scratch } from '../../support/scratch.js';
import { terminal } from '../../support/terminal.js';

const ESCAPE = '\x1b';

test.each([
  ['session-guard status', true],
  ['session-guard status | cat', false],
  ['FORCE_COLOR=1 session-guard status | cat', true],
  ['NO_COLOR=1 session-guard status', false],
  ['TERM=dumb session-guard status', false],
  ['FORCE_COLOR=1 session-guard --no-color status', false],
  ['session-guard nonsense >/dev/null', true],
  ['session-guard nonsense --no-color', false],
  ['session-guard nonsense 2>&1 | cat', false],
])('colour under `%s` is %s', async (line, coloured) => {
  const { stdout } = await terminal(scratch(), line).done;
  expect(stdout).toMatch(/No session is active|unknown command/);
  expect(stdout.includes(ESCAPE)).toBe(coloured);
});

test('control characters never reach the terminal', async () => {
  const box = scratch();
  const nasty = `a${ESCAPE}[2J\x07\x9b\u202eb`;
  await box.start(nasty);
  const guard = box.guard();
  const { session } = show(guard);
  box.write(`${session.path}/artifacts/notes/${nasty}.md`, `- [ ] ${nasty}`);
  recordPresence(guard, { id: nasty, host: nasty, parent: nasty, subagent: true }, session);
  recordEvents(guard, session, { type: 'refused', agent: nasty, path: nasty, reason: 'claimed' });
  const commands = [
    'status',
    'status --json',
    'statusline',
    'stats',
    'list',
    'show',
    'log',
    'next x --note y',
  ];
  const tty = terminal(box, commands.map((command) => `session-guard ${command}`).join('; '), {
    env: { NO_COLOR: '1' },
  });
  await tty.waitFor('Promote into the project');
  tty.type('1\n\n1\nn\n');
  const { stdout } = await tty.done;
  expect(stdout).toContain('a\\u001b[2J');
  expect(stdout).not.toMatch(/[^\P{Cc}\r\n]|\u202e/u);
});

test('statusline does not wait for input from a terminal', async () => {
  const box = scratch();
  await box.start('fix login');
  expect((await terminal(box, 'session-guard statusline').done).stdout).toContain('fix login');
});
