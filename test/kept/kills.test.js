import { expect, test } from 'vitest';
import { KILLS } from './kills.js';

test.for(['before a call', 'after a script', 'in an undo'])('a kill %s loses no file', async (when) => {
  expect(await KILLS[when](8)).toBe(true);
});
