import { expect, test } from 'vitest';
import { MESSY, makeMessy } from '../support/messy.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';

test('on a terminal it asks which to keep, and an empty answer changes nothing', async () => {
  const box = makeMessy(scratch());
  const before = box.snapshot();
  const answering = async (keys) => {
    const session = terminal(box, 'session-guard doctor --fix');
    await session.waitFor('Keep which one?');
    session.type(keys);
    return (await session.done).code;
  };
  expect(await answering('\n')).toBe(1);
  expect(box.snapshot()).toEqual(before);
  expect(await answering('99\n091501\n')).toBe(0);
  expect(box.activeIds()).toEqual([MESSY.duplicates[0]]);
});
