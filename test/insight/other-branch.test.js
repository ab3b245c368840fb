import { expect, test } from 'vitest';
import { closeout, stats } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

test('stats names a session that is on another branch for what it is', async () => {
  const box = scratch({ git: true });
  box.git('checkout', '-b', 'feat');
  await box.start();
  await closeout(box.guard());
  box.git('add', '--all');
  box.git('commit', '--message=Work');
  box.git('checkout', 'main');

  expect(stats(box.guard())).toMatchObject({
    outcomes: { elsewhere: 1, unknown: 0 },
    perSession: [{ outcome: 'elsewhere' }],
  });
  expect((await box.cli(['stats'])).stdout).toContain('1 on another branch or in a stash');
});
