import { expect, test } from 'vitest';
import { closeout } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

async function answer(box, command, question, keys) {
  const session = terminal(box, command);
  await session.waitFor(question);
  session.type(keys);
  return (await session.done).code;
}

test('merge names the archived session that a part of an id matched, and asks first', async () => {
  const box = scratch();
  const old = await box.start('old');
  await closeout(box.guard(), { archive: true });
  await box.start('work');
  const before = box.snapshot('sessions');
  expect(await answer(box, 'session-guard merge old', `${old} (archived)`, '\n')).toBe(1);
  expect(box.snapshot('sessions')).toEqual(before);
  expect(await answer(box, 'session-guard merge old', '[y/N]', 'y\n')).toBe(0);
  expect(box.exists(`sessions/.archive/${old}`)).toBe(false);
});
