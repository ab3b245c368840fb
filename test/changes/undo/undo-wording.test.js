import { expect, test } from 'vitest';
import { diffstatLine } from '../../../src/continuity/rules/diffstat-line.js';
import { project } from '../engine.js';

test('an undo that does nothing says why, and its hint can be pasted', async () => {
  const ws = project({ 'a.txt': 'one\n' });
  const [change] = ws.agent('ann').run('echo two > a.txt');
  const undo = (...args) => ws.box.cli(['undo', ...args]);

  expect((await undo('--agent', 'ann')).stderr).toContain('session-guard changes --diff --agent ann\n');
  ws.undoChange(change);
  expect((await undo('--change', change.id)).stdout).toBe(
    'Nothing was undone: none of that change is left.\n',
  );
  expect((await undo('--agent', 'ann', '--dry-run')).stdout).toBe(
    'Nothing would be undone: no uncommitted work of that agent was found.\n',
  );
});

test('a summary says who may have changed the lines that no single agent did', () => {
  const files = [{ path: 'a.txt', added: 1, removed: 0 }];
  expect(diffstatLine({ files }, String, String)).toBe(
    'a person, a script or several agents: +1 -0 in 1 file (a.txt +1 -0)',
  );
});
