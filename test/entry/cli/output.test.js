import { expect, test } from 'vitest';
import { undo } from '../../../src/index.js';
import { project } from '../../changes/engine.js';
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

test('a table lines up when a cell has wide characters', async () => {
  const box = scratch();
  await box.start();
  await box.cli(['claim', '設計/**', 'design/**']);
  // The built program, because it loads the width tables on first use.
  const lines = (await box.cliProcess(['claims'])).stdout.trimEnd().split('\n');
  expect(lines.map((line) => /^\S+ +/.exec(line)[0]).sort()).toEqual(['design/**  ', '設計/**    ']);
});

test('a line break in a name cannot forge a line of explain or promote', async () => {
  const box = scratch();
  const id = await box.start();
  const name = 'notes\nrefuse: forged.md';
  box.write(`sessions/${id}/artifacts/${name}`, 'Notes\n');
  for (const args of [
    ['explain', name],
    ['explain', `artifacts/${name}`],
    ['promote', name],
  ])
    expect(await box.cli(args)).toMatchObject({ code: 0, stdout: expect.not.stringMatching(/^refuse/m) });
});

test('an escape character in --summary is neither stored nor printed', async () => {
  const box = scratch();
  await box.start();
  const { stdout } = await box.cli(['closeout', '--summary', 'Done.\u001b[2J Really.']);
  const holding = Object.entries(box.snapshot('sessions')).filter(([, text]) => text.includes('Really'));
  expect(holding).not.toEqual([]);
  expect(stdout + holding.join()).not.toContain('\u001b');
});

test("a refused undo's suggested command does not run what the agent's name holds", async () => {
  const { box, agent } = project({ 'a.js': 'a\n' });
  agent('test-ann').run('echo more >>a.js');
  const actor = { kind: 'agent', agent: { id: 'r$(touch x)', host: 'exec', subagent: true } };
  const { hints } = await undo(box.guard({ actor }), { paths: ['a.js'] }).catch((error) => error);
  await box.sh(hints.at(-1).replace(/^.*?: session-guard/, 'echo'));
  expect([hints.at(-1), box.exists('x')]).toEqual([expect.stringContaining('touch'), false]);
});
