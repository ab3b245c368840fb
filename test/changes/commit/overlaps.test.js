import { expect, test } from 'vitest';
import { project } from '../../protect/team.js';
import { CART } from './team.js';

/** Ann works in the main checkout, and Bob in a worktree. */
async function inTwoWorktrees() {
  const { box, join } = project();
  box.write('cart.js', CART);
  box.git('add', 'cart.js');
  box.git('commit', '--quiet', '--message=Cart');
  box.git('worktree', 'add', '--quiet', '../topic');
  return { box, ann: await join('ann'), bob: await join('bob', { cwd: box.path('../topic') }) };
}

const nextCall = async (agent) => (await agent.bash('ls')).before.additionalContext;

test.each(['uncommitted', 'committed'])(
  'both are told once of a change to the same %s line',
  async (state) => {
    const { box, ann, bob } = await inTwoWorktrees();
    await bob.edit('cart.js', 'import', '// Totals\nimport');
    expect(await bob.edit('cart.js', '0.2', 'RATE')).toEqual({});
    if (state === 'committed') await bob.bash('git commit --quiet --message=Rate cart.js');

    expect((await ann.edit('cart.js', '0.2', '0.19')).additionalContext).toContain(
      `you and claude-bob, who works in ${box.path('../topic')}, have both changed the same lines of cart.js, near your line 5.`,
    );
    expect(await nextCall(bob)).toMatch(/you and claude-ann, .* near your line 6/);
    expect([await bob.edit('cart.js', 'RATE', 'TAX'), await nextCall(ann)]).toEqual([{}, undefined]);
  },
);

test('the line beside it, the same edit on both sides, and work that both branches have are no overlap', async () => {
  const { box, ann, bob } = await inTwoWorktrees();
  await ann.edit('cart.js', 'round(net + tax)', 'net + tax');
  await ann.bash('git commit --quiet --message=Exact cart.js');
  await bob.bash('git merge --quiet main');
  const answers = [
    await ann.edit('cart.js', 'money', 'cents'),
    await bob.edit('cart.js', 'money', 'cents'),
    await ann.edit('cart.js', 'sum(items)', 'sum(prices)'),
    await bob.edit('cart.js', '0.2', 'RATE'),
    await bob.edit('cart.js', 'return net + tax', 'return tax + net'),
  ];
  expect([answers, await nextCall(ann)]).toEqual([Array(5).fill({}), undefined]);
  expect(box.read('../topic/cart.js')).toContain('tax + net');
});

test('a new file of one name is an overlap, but not with an agent that has left', async () => {
  const { box, ann, bob } = await inTwoWorktrees();
  for (const name of ['rates.js', 'price.js'])
    await bob.write(box.path('../topic', name), 'export const a = 1;\n');
  await ann.write('rates.js', 'export const b = 2;\n');
  expect(await nextCall(bob)).toContain('the same lines of rates.js');
  await bob.event('SessionEnd');
  await ann.write('price.js', 'export const b = 2;\n');
  expect(await nextCall(bob)).toBeUndefined();
});
