import { expect, test } from 'vitest';
import { writeBulkHistory } from '../../support/bulk-history.js';
import { scratch } from '../../support/scratch.js';

test('--no-color does not reach the program under exec', async () => {
  const box = scratch();
  await box.start();
  const { stdout } = await box.cli(['--no-color', 'exec', '--', 'sh', '-c', 'echo "[$FORCE_COLOR]"']);
  expect(stdout).toBe('[]\n');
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

test.each([[['history']], [['next']]])('help for %j opens with examples', async (command) => {
  const { code, stdout } = await scratch().cli([...command, '--help']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Examples:\n {2}session-guard/)]);
});

test.each([
  [['strat', 'x'], /Did you mean start\?.*See: session-guard --help/s],
  [['stats', '--sinse', '1d'], /Did you mean --since\?.*See: session-guard stats --help/s],
  [[], /Daily use.*Give a command/s],
])('%j gets a suggestion, and runs nothing', async (args, suggestion) => {
  const box = scratch();
  expect(await box.cli(args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(suggestion),
  });
  expect(box.snapshot()).toEqual({});
});
