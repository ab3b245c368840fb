import { expect, test } from 'vitest';
import { start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

test.each([
  ['n', 1, 1],
  ['y', 0, 0],
])('closeout names what is on another branch and asks; the answer is %s', async (answer, code, active) => {
  const box = scratch({ git: true });
  box.git('checkout', '-b', 'feat');
  const { session } = await start(box.guard(), 'work');
  box.write(`${session.path}/artifacts/plan.md`, 'The plan\n');
  box.git('add', '--all');
  box.git('commit', '--message=Work');
  box.git('checkout', 'main');
  const tty = terminal(box, 'session-closeout');
  await tty.waitFor('[y/N]');
  expect(tty.output()).toContain('artifacts/plan.md, session-summary.md on another branch (feat)');
  tty.type(`${answer}\n`);
  expect([(await tty.done).code, box.activeIds().length]).toEqual([code, active]);
});
