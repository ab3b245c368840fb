import { expect, test } from 'vitest';
import { attend } from '../../src/guard/attendance.js';
import { show } from '../../src/guard/queries.js';
import { recordEvents } from '../../src/store/events.js';
import { writeBulkHistory } from '../support/bulk-history.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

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

test('--no-color does not reach the program under exec', async () => {
  const box = scratch();
  await box.start();
  const { stdout } = await box.cli(['--no-color', 'exec', '--', 'sh', '-c', 'echo "[$FORCE_COLOR]"']);
  expect(stdout).toBe('[]\n');
});

test('control characters never reach the terminal', async () => {
  const box = scratch();
  const nasty = `a${ESCAPE}[2J\x07\x9b\u202eb`;
  await box.start(nasty);
  const guard = box.guard();
  const { session } = show(guard);
  box.write(`${session.path}/artifacts/notes/${nasty}.md`, `- [ ] ${nasty}`);
  attend(guard, { id: nasty, host: nasty, parent: nasty, subagent: true }, session);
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

test('a closed pipe ends quietly', async () => {
  const box = scratch();
  writeBulkHistory(box.root, 1, 20_000);
  const { stdout, stderr } = await box.sh('(session-guard log task-0; echo "exit $?" >&2) | head -n 1');
  expect([stdout.split('\n').length, stderr]).toEqual([2, 'exit 0\n']);
  const { child, done } = box.spawn('session-guard', ['status']);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

test.each([[[]], [['next']]])('help for %j opens with examples', async (command) => {
  const { code, stdout } = await scratch().cli([...command, '--help']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Examples:\n {2}session-guard/)]);
});

test.each([
  [['strat', 'x'], /Did you mean start\?.*See: session-guard --help/s],
  [['stats', '--sinse', '1d'], /Did you mean --since\?.*See: session-guard stats --help/s],
  [[], /Examples.*Give a command/s],
])('%j gets a suggestion, and runs nothing', async (args, suggestion) => {
  const box = scratch();
  expect(await box.cli(args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(suggestion),
  });
  expect(box.snapshot()).toEqual({});
});
