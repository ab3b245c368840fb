import { expect, onTestFinished, test, vi } from 'vitest';
import { acquireLock } from '../../src/sessions/commit/lock.js';
import { scratch } from '../support/scratch.js';

// To writers whose clocks are ahead every lock looks stale. Without this pause they depose each other until all give up.
test.each([
  [1, 0.5, 5],
  [4, 0.5, 40],
  [4, 0.25, 20],
  [100, 0.03125, 31.25],
])('a writer deposed %i times that draws %d asks for a pause of %d ms', async (setbacks, draw, pause) => {
  const file = scratch().path('commit');
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(Math, 'random').mockReturnValue(draw);
  const timers = vi.spyOn(globalThis, 'setTimeout');
  await (await acquireLock(file, undefined, setbacks)).release();
  expect(timers).toHaveBeenCalledWith(expect.any(Function), pause);
});
