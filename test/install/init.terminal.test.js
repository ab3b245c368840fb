import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

const LOCAL = '.claude/settings.local.json';

test.for(['y', ''])('a terminal is offered the status line once: answer "%s"', async (answer) => {
  const box = scratch();
  const session = terminal(box, 'session-guard init && session-guard init');
  await session.waitFor('status line? [y/N]');
  session.type(`${answer}\n`);
  expect((await session.done).code).toBe(0);
  expect(box.read(LOCAL).includes('session-guard statusline')).toBe(answer === 'y');
});
