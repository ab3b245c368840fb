import { expect, test } from 'vitest';
import { twoAgents } from './team.js';

test("a restore of files that the line does not name is refused only while it could hit another's work", async () => {
  const { owner, caller } = await twoAgents();
  const restoreAll = 'git checkout -- $(git diff --name-only)';
  const refusal = await caller.refusalOf(restoreAll);
  expect(refusal).toMatch(
    /could discard another's work:\n.*uncommitted changes in src\/a\.ts\nName the files/,
  );
  expect(refusal).toContain('git restore -- src/b.ts');
  expect(await caller.refusalOf('git ls-files -m | xargs git restore')).toContain('src/a.ts');
  expect(await caller.refusalOf('git checkout HEAD $(git diff --name-only)')).toContain('src/a.ts');
  expect(
    await caller.refusalOf(
      'git restore "docs/$NAME"; git restore --staged $(cat list); git checkout "$COMMIT" src/b.ts; git restore $(cat list) :!src/a.ts',
    ),
  ).toBeUndefined();
  await owner.event('SessionEnd');
  expect(await caller.refusalOf(restoreAll)).toContain('repeat the call');
});
