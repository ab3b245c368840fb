import { expect, test } from 'vitest';
import { effort } from '../support/effort.js';
import { KILLS } from './kills.js';

test.for(Object.keys(KILLS))('a kill at any step %s loses no file', { timeout: 600_000 }, async (when) => {
  const stride = effort({ brief: 13, full: 1 });
  let step = 1;
  while (await KILLS[when](step)) step += stride;
  expect(step).toBeGreaterThan(3);
});
