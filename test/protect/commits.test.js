import { expect, test } from 'vitest';
import { runOffered } from '../kept/support.js';
import { project, twoAgents } from './team.js';

const WAY_OUT =
  /claude-owner has uncommitted changes in src\/\w+\.ts.*run: session-guard commit -m <message>/s;

test("a plain commit of a file with another's lines is refused, with a command that takes only the caller's", async () => {
  const { box, caller } = await twoAgents();
  await caller.edit('src/a.ts', 'two', 'export const timeout = 30;');
  for (const attempt of ['first', 'repeated'])
    expect((await caller.bash('git add src/a.ts && git commit -m Timeout')).refused, attempt).toMatch(
      WAY_OUT,
    );
  expect(await caller.refusalOf('git add -A')).toMatch(WAY_OUT);
  expect(await caller.refusalOf('git update-index src/a.ts && git commit -m Timeout')).toMatch(WAY_OUT);
  expect(
    await caller.refusalOf('git update-index --skip-worktree src/a.ts; git commit -m No'),
  ).toBeUndefined();
  const { ran, after } = await caller.bash('session-guard commit -m Timeout');
  expect([ran.code, after]).toEqual([0, {}]);
  expect(box.git('show', 'HEAD:src/a.ts')).toBe('one\nexport const timeout = 30;\n');
});

test("a commit is judged by the index: another's staged file counts, and lines written after `git add` do not", async () => {
  const { owner, caller } = await twoAgents();
  await owner.bash('git add src/draft.ts');
  expect(await caller.refusalOf('git add src/b.ts && git commit -m Mine')).toMatch(WAY_OUT);
  expect(await caller.refusalOf('git commit -m Mine src/b.ts')).toBeUndefined();
  await owner.bash('git reset --quiet');
  await caller.bash('git add src/b.ts');
  await owner.edit('src/b.ts', 'two', 'theirs');
  expect(await caller.refusalOf('git commit -m Mine')).toBeUndefined();
});

test("the lines of an agent between turns stop it once, also in a worktree, and a gone agent's or the person's pass", async () => {
  const { box, join, fallSilent } = project();
  box.git('worktree', 'add', '--quiet', '../topic');
  const [owner, caller] = [await join('owner', { cwd: box.path('../topic') }), await join('caller')];
  await owner.edit('src/a.ts', 'one', 'export const retries = 3;');
  await owner.event('Stop');
  box.write('../topic/README.md', 'By hand\n');
  const command = 'cd ../topic && git add -A && git commit -m All';
  expect(await caller.refusalOf(command)).toContain(`run in ${box.path('../topic')}: session-guard commit`);
  expect(await caller.refusalOf(command)).toBeUndefined();
  fallSilent(owner, 20);
  expect(await (await join('third')).refusalOf(command)).toBeUndefined();
});

test('both agents are told when a commit from an old index reverts the other', async () => {
  const { owner, caller } = await twoAgents();
  await caller.bash('GIT_INDEX_FILE=.git/private git read-tree HEAD');
  expect((await owner.bash('git commit -m Retries src/a.ts')).after).toEqual({});
  const { after } = await caller.bash(
    'export GIT_INDEX_FILE=.git/private; git add src/b.ts; git commit -m Mine',
  );
  const told = expect.stringMatching(/changes src\/a\.ts, .*reverts committed work/);
  expect(after.additionalContext).toEqual(told);
  expect(JSON.stringify(await owner.bash('ls'))).toEqual(told);
});

test("an agent whose edit is wiped by the failing hook of another's commit is told, and can restore it", async () => {
  const { box, owner, caller } = await twoAgents();
  const call = { command: 'git add src/b.ts && git commit -m Mine' };
  expect(await caller.before('Bash', call)).toEqual({});
  await owner.edit('README.md', 'one', 'Retries are on by default.');
  // This is what lint-staged does when a task fails.
  box.git('reset', '--quiet', '--hard');
  await caller.after('Bash', call);

  const { additionalContext } = (await owner.bash('ls')).before;
  expect(additionalContext).toMatch(/reverted your uncommitted work in README.md/);
  const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'owner' };
  expect((await runOffered(box, additionalContext, { env })).code).toBe(0);
  expect(box.read('README.md')).toBe('Retries are on by default.\ntwo\n');
});
