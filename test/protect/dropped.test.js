// Work that goes with a commit, a stash or a worktree, and calls that cannot be judged in time.
import { expect, test } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { runOffered, script } from '../kept/support.js';
import { project } from './team.js';

const destroyed = async (box) => (await box.cli(['status', '--json'])).json.destroyed;

test.for([
  ['an uncommitted edit', () => {}, 'git commit -qam wip; git reset -q --hard HEAD~'],
  ['a commit', (box) => box.git('commit', '-qam', 'By hand'), 'git reset -q --hard HEAD~'],
])(
  "%s of the person's that a script resets away is reported, and listed until it is back",
  async ([, prepare, command]) => {
    const { box, join } = project();
    const agent = await join('main');
    box.write('src/a.ts', 'by hand\ntwo\n');
    prepare(box);
    const { systemMessage } = await script(box, agent, command);
    expect(systemMessage).toMatch(/(dropped commits|reverted uncommitted work).* in src\/a.ts/s);
    const [{ undo }] = await destroyed(box);
    expect(systemMessage).toContain(undo);
    await box.sh(undo);
    expect([box.read('src/a.ts'), await destroyed(box)]).toEqual(['by hand\ntwo\n', []]);
  },
);

test("a reset of the agent's own commits, or one that keeps the files, is silent", async () => {
  const { box, join } = project();
  const agent = await join('main');
  await agent.edit('src/a.ts', 'one', 'mine');
  expect(await script(box, agent, 'git commit -qam wip; git reset -q --hard HEAD~')).toEqual({});
  await agent.edit('src/a.ts', 'one', 'mine again');
  await agent.bash('git commit -qam Mine');
  expect(await script(box, agent, 'git reset -q --hard HEAD~')).toEqual({});
  box.write('src/a.ts', 'by hand\n');
  box.git('commit', '-qam', 'By hand');
  expect(await script(box, agent, 'git reset -q --soft HEAD~; git commit -qm Reworded')).toEqual({});
});

test('the oldest of many stashes is missed when a script drops it, and listed until it is back', async () => {
  const { box, join } = project();
  for (let index = 0; index < 7; index++) {
    box.write('src/a.ts', `idea ${index}\n`);
    box.git('stash', '--quiet');
  }
  const { systemMessage } = await script(box, await join('main'), "git stash drop -q 'stash@{6}'");
  const [{ undo }] = await destroyed(box);
  expect(systemMessage).toContain(undo);
  await box.sh(undo);
  expect([box.git('show', 'stash:src/a.ts'), await destroyed(box)]).toEqual(['idea 0\n', []]);
});

test('the deletions and renames of a removed worktree are replayed', async () => {
  const { box, join } = project();
  box.git('worktree', 'add', '--quiet', '../side');
  const [owner, caller] = [await join('owner', { cwd: box.path('../side') }), await join('caller')];
  await owner.bash('rm src/a.ts');
  await owner.bash('mv src/b.ts src/c.ts');
  const { systemMessage } = await script(box, caller, 'git worktree remove --force ../side');
  expect(systemMessage).toContain('by claude-owner, in src/a.ts, src/b.ts, src/c.ts');
  expect((await runOffered(box, systemMessage)).code).toBe(0);
  expect([Object.keys(box.snapshot('src')), await destroyed(box)]).toEqual([['c.ts', 'shared.ts'], []]);
});

test('uncommitted hook entries in tracked settings are never stashed or reset away', async () => {
  const { box, join } = project();
  box.write('.claude/settings.json', { model: 'small' });
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Settings');
  await box.cli(['init', '--host', 'claude']);
  const agent = await join('main');
  for (const command of [
    'git stash',
    'git stash',
    'git reset --hard',
    'git checkout -- .',
    'git restore .claude',
    'git checkout --force',
  ])
    expect(await agent.refusalOf(command), command).toContain("disable session-guard's hooks");
  for (const command of [
    'git stash -- src',
    'git stash && git stash pop',
    'git restore --staged .',
    'git checkout -b new',
  ])
    expect(await agent.refusalOf(command), command).toBeUndefined();
});

test('a destructive call that reaches the deadline is stopped once, and any other passes', async () => {
  const { box, join } = project();
  let deadline = Infinity;
  const agent = await join('main', { send: (text, env) => runHook('claude', text, env, { deadline }) });
  box.write('src/a.ts', 'by hand\n');
  deadline = 0;
  expect(await agent.refusalOf('git add src/b.ts')).toBeUndefined();
  expect(await agent.refusalOf('git reset --hard')).toMatch(/no time to find out whose|another's work/);
  expect(await agent.refusalOf('git reset --hard')).toBeUndefined();
});

test.for(['idea', 'feature/idea'])(
  "a script that deletes the person's branch %s is reported",
  async (name) => {
    const { box, join } = project();
    box.git('switch', '--quiet', '--create', name);
    box.write('src/a.ts', 'by hand\n');
    box.git('commit', '-qam', 'By hand');
    box.git('switch', '--quiet', '-');
    const { systemMessage } = await script(box, await join('main'), `git branch -D ${name}`);
    expect(systemMessage).toContain(
      `deleting the branch ${name} dropped commits that held another's work in src/a.ts`,
    );
    const [{ undo }] = await destroyed(box);
    expect(systemMessage).toContain(undo);
    await box.sh(undo);
    expect([box.git('show', `${name}:src/a.ts`), await destroyed(box)]).toEqual(['by hand\n', []]);
  },
);

test("a plain `git branch -D` of the person's branch is reported", async () => {
  const { box, join } = project();
  await box.sh('git switch -qc idea; echo idea > src/a.ts; git commit -qam Idea; git switch -q -');
  const { after } = await (await join('main')).bash('git branch -D idea');
  expect(after.systemMessage).toContain('To bring it back: git branch -- idea ');
});

test("renaming a branch, or deleting a squashed one or the agent's own, is silent", async () => {
  const { box, join } = project();
  await box.sh(`git switch -qc idea; echo idea > src/a.ts; git commit -qam Idea; git switch -q -
    git merge -q --squash idea; git commit -qm Squashed; echo later > src/a.ts; git commit -qam Later`);
  const agent = await join('main');
  await agent.bash('git switch -qc trial; echo trial > src/b.ts; git commit -qam Trial; git switch -q -');
  for (const command of ['git branch -m idea merged', 'git branch -D merged trial'])
    expect(await script(box, agent, command), command).toEqual({});
});
