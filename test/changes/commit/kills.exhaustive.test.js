import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { effort } from '../../support/effort.js';
import { CART, team } from './team.js';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('kill-at.cjs', import.meta.url)))}`;
const COMMIT = ['commit', '--agent', 'ann', '-m', 'Use the rate'];
const withNet = (text) => text.replace('sum(items)', 'sum(prices)');

/** Ann's commit is killed beside a line that Bob has staged. Returns the signal, and whether git's index was left locked. */
async function survives(kill) {
  const { box, ann, bob, hook, committed, status } = team();
  bob.edit('cart.js', 'sum(items)', 'sum(prices)');
  box.git('add', 'cart.js');
  ann.edit('cart.js', '0.2', 'RATE');
  hook('pre-commit', 'git diff --quiet');
  const [onDisk, withRate] = [box.read('cart.js'), CART.replace('0.2', 'RATE')];
  const { signal } = await box.cli(COMMIT, { env: { NODE_OPTIONS, ...kill } });

  const wasLocked = box.exists('.git/index.lock');

  await box.cli(['changes']);
  const where = JSON.stringify(kill);
  const inHead = committed('cart.js');
  expect([CART, withRate], where).toContain(inHead);
  expect([box.read('cart.js'), box.git('show', ':cart.js'), box.exists('.git/index.lock')], where).toEqual([
    onDisk,
    withNet(inHead),
    false,
  ]);
  await ann.commit();
  expect([committed('cart.js'), status()], where).toEqual([withRate, 'M  cart.js\n']);
  return { signal, wasLocked };
}

test('a kill between the index and the branch is rolled back by the next command', async () => {
  expect(await survives({ KILL_BEFORE: 'update-ref' })).toEqual({ signal: 'SIGKILL', wasLocked: true });
});

test('a SIGTERM at that moment waits until the index is unlocked', async () => {
  const kill = { KILL_BEFORE: 'update-ref', KILL_WITH: 'SIGTERM' };
  expect(await survives(kill)).toEqual({ signal: 'SIGTERM', wasLocked: false });
});

test('a kill at any step leaves the old commit or the new one, and the checkout whole', async () => {
  const stride = effort({ brief: 60, full: 1 });
  let [step, locked] = [stride, 0];
  for (; ; step += stride) {
    const { signal, wasLocked } = await survives({ KILL_AT: `${step}` });
    if (signal !== 'SIGKILL') break;
    locked += Number(wasLocked);
  }
  expect(step).toBeGreaterThan(60);
  // Before the index is replaced, before the branch moves, and before the lock is removed.
  expect(locked).toBeLessThanOrEqual(3);
}, 600_000);
