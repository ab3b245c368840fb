import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { effort } from '../../support/effort.js';
import { CART, team } from './team.js';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('kill-at.cjs', import.meta.url)))}`;
const COMMIT = ['commit', '--agent', 'ann', '-m', 'Use the rate'];
const withNet = (text) => text.replace('sum(items)', 'sum(prices)');

/** Ann's commit is killed beside a line that Bob has staged. Returns whether it was. */
async function survives(kill) {
  const { box, ann, bob, hook, committed, status } = team();
  bob.edit('cart.js', 'sum(items)', 'sum(prices)');
  box.git('add', 'cart.js');
  ann.edit('cart.js', '0.2', 'RATE');
  hook('pre-commit', 'git diff --quiet');
  const [onDisk, withRate] = [box.read('cart.js'), CART.replace('0.2', 'RATE')];
  const { signal } = await box.cli(COMMIT, { env: { NODE_OPTIONS, ...kill } });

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
  return signal === 'SIGKILL';
}

test('a kill between the index and the branch is rolled back by the next command', async () => {
  expect(await survives({ KILL_BEFORE: 'update-ref' })).toBe(true);
});

test('a kill at any step leaves the old commit or the new one, and the checkout whole', async () => {
  const stride = effort({ brief: 60, full: 1 });
  let step = stride;
  while (await survives({ KILL_AT: `${step}` })) step += stride;
  expect(step).toBeGreaterThan(60);
}, 600_000);
