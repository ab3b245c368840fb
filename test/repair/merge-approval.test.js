import { expect, test } from 'vitest';
import { archive, closeout, merge, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const OLD = 'session-20250310-091502-old';

async function workspace(status) {
  const box = scratch();
  await start(box.guard(), 'work');
  box.write(`sessions/${OLD}/metadata.json`, { status });
  box.write(`sessions/${OLD}/artifacts/docs/plan.md`, 'plan');
  return box;
}

test.each(['completed', 'active'])(
  'neither a dry run nor a no changes a session that is %s',
  async (status) => {
    const box = await workspace(status);
    const before = box.snapshot();
    const { moves } = await merge(box.guard(), 'old', { dryRun: true });
    await expect(merge(box.guard(), 'old', { approve: () => false })).rejects.toMatchObject({
      code: 'declined',
    });
    expect(box.snapshot()).toEqual(before);
    expect(moves).toHaveLength(2);
    expect((await merge(box.guard(), 'old', { approve: () => true })).moves).toEqual(
      expect.arrayContaining(moves),
    );
  },
);

test.each([
  ['the duplicate is archived', (box) => archive(box.guard())],
  ['the active session ends', (box) => closeout(box.guard())],
])('a yes is void if %s while the question is open', async (_change, change) => {
  const box = await workspace('completed');
  const approve = async () => Boolean(await change(box));
  await expect(merge(box.guard(), 'old', { approve })).rejects.toMatchObject({ code: 'consent-void' });
  expect(Object.keys(box.snapshot()).join()).toContain(`${OLD}/artifacts/docs/plan.md`);
});

test('a script is not asked, and may make a dry run', async () => {
  const box = await workspace('completed');
  await archive(box.guard());
  expect((await box.cli(['merge', '--dry-run', 'old'])).stdout).toMatch(/Would merge 2 files.*plan\.md/s);
  expect(box.exists(`sessions/.archive/${OLD}`)).toBe(true);
  expect((await box.cli(['merge', 'old'])).code).toBe(0);
  expect(box.exists(`sessions/.archive/${OLD}`)).toBe(false);
});
