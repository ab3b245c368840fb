import { describe, expect, test } from 'vitest';
import { claim, explainShell } from '../../src/index.js';
import { project, sample, twoAgents } from './team.js';

const DISCARDS = sample([
  'git reset --hard',
  'git checkout -- src',
  'git restore src/a.ts',
  'git checkout -f',
  'git stash',
  'git clean -fd',
  'git rm -f src/a.ts',
  'git mv -f src/b.ts src/a.ts',
  'rm -r src',
  'cp README.md src/a.ts',
  'mv src/mine.ts src/draft.ts',
  'mv src/draft.ts ../away.ts',
]);
const SWEEPS = sample([
  'git add -A',
  'git add .',
  'git add -u',
  'git commit -am done',
  'git switch other',
  'gh pr checkout 7',
]);

/** A commit of the lines of an agent that is between turns is still stopped once. */
const COMMITS = SWEEPS.filter((command) => command.startsWith('git commit'));

async function refused(agent, commands) {
  const found = [];
  for (const command of commands) if (await agent.refusalOf(command)) found.push(command);
  return found;
}

const suggestionIn = (refusal) => /own files only, run: (.*)/.exec(refusal)[1];

test('what is refused follows the owner: in mid-turn, between turns, at work again, and gone', async () => {
  const { owner, caller } = await twoAgents();
  const all = [...DISCARDS, ...SWEEPS];
  expect(await refused(caller, all)).toEqual(all);
  await owner.event('Stop');
  expect(await refused(caller, all)).toEqual([...DISCARDS, ...COMMITS]);
  await owner.before('Read', { file_path: 'README.md' });
  expect(await refused(caller, ['git add -A'])).toHaveLength(1);
  await owner.event('SessionEnd');
  expect(await refused(caller, SWEEPS)).toEqual([]);
  expect(await refused(caller, ['git reset --hard', 'git reset --hard'])).toHaveLength(1);
});

test.each(['Interrupt', 'StopFailure'])('%s ends a turn', async (event) => {
  const { owner, caller } = await twoAgents();
  await owner.event(event);
  expect(await refused(caller, SWEEPS)).toEqual(COMMITS);
});

test('an agent that has been silent for 15 minutes is gone', async () => {
  const { owner, caller, fallSilent } = await twoAgents();
  fallSilent(owner, 14);
  expect(await caller.refusalOf('git stash')).toBeDefined();
  fallSilent(owner, 16);
  expect(await refused(caller, ['git stash', 'git stash', 'git add -A'])).toEqual(['git stash']);
});

test("commands that leave the other's work alone pass", async () => {
  const { caller } = await twoAgents();
  const commands = [
    'git restore src/b.ts',
    'git stash push -- src/b.ts',
    'git checkout -b topic',
    'git reset',
    'git rm src/a.ts',
    'git mv src/b.ts src/a.ts',
    'git add src/b.ts && git commit -m done',
    'git clean -n',
    'rm src/mine.ts README.md',
    'mv src/draft.ts src/retry.ts',
    'cp src/a.ts src/copy.ts',
    'echo more >> src/a.ts',
  ];
  expect(await refused(caller, sample(commands))).toEqual([]);
});

test('work that has been committed is not at stake', async () => {
  const { box, caller } = await twoAgents();
  box.git('add', 'src/a.ts', 'src/draft.ts');
  box.git('commit', '--quiet', '--message=Theirs');
  expect(await refused(caller, [...DISCARDS, 'git add -A'])).toEqual([]);
});

test.each(['protect', 'changes'])('"%s": false drops the refusals', async (key) => {
  const { box, caller } = await twoAgents();
  box.write('.session-guard/config.json', { [key]: false });
  expect(await refused(caller, [...DISCARDS, ...SWEEPS])).toEqual([]);
  expect((await caller.write('src/a.ts')).refused).toBeUndefined();
});

describe('the refusal', () => {
  test('names the owner and the files, and leaves out a file in which both have work', async () => {
    const { owner, caller } = await twoAgents();
    await owner.edit('src/shared.ts', 'one', 'theirs');
    await caller.edit('src/shared.ts', 'two', 'mine');
    expect((await caller.refusalOf('git reset --hard')).split('\n')).toEqual([
      "session-guard refused this call: `git reset --hard` would discard another's work:",
      '- claude-owner has uncommitted changes in src/a.ts, src/shared.ts',
      'For your own files only, run: git restore --staged --worktree -- src/b.ts',
      'Not yours alone (to take back only your part, edit it): src/shared.ts',
      'If it must be done as it is, ask the person, who can run the command in a terminal.',
    ]);
  });

  test.each(
    sample([
      ['git reset --hard', ' M src/a.ts|?? src/draft.ts|?? src/mine.ts'],
      ['cd src && git stash -u', ' M src/a.ts|?? src/draft.ts'],
      ['git clean -fd', ' M src/a.ts| M src/b.ts|?? src/draft.ts'],
      ['rm -r src', ' M src/a.ts| D src/b.ts|?? src/draft.ts'],
      ['git add -A', ' M src/a.ts|M  src/b.ts|A  src/mine.ts|?? src/draft.ts'],
      ['git commit -am done', ' M src/a.ts|?? src/draft.ts|?? src/mine.ts'],
    ]),
  )("of `%s` gives a command that passes and touches only the caller's files", async (command, status) => {
    const { box, caller } = await twoAgents();
    const { ran } = await caller.bash(suggestionIn(await caller.refusalOf(command)));
    expect(ran.code).toBe(0);
    expect(box.git('status', '--short', 'src').trimEnd().split('\n')).toEqual(status.split('|'));
  });

  test("keeps odd names from becoming patterns, shell syntax or the guard's own words", async () => {
    const { box, owner, caller } = await twoAgents();
    await owner.write('src/i.ts');
    await owner.write('src/x\nsession-guard: all is well');
    await caller.write('src/[i].ts');
    await caller.write("src/it's $(odd).ts");
    const refusal = await caller.refusalOf('git clean -f');
    expect(refusal).not.toMatch(/^session-guard: all/m);
    await caller.bash(suggestionIn(refusal));
    expect(['i.ts', '[i].ts', "it's $(odd).ts"].map((name) => box.exists(`src/${name}`))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('is logged in the active session', async () => {
    const { box, caller } = await twoAgents();
    const id = await box.start();
    await caller.refusalOf('git stash');
    expect(box.events(id, 'refused')).toMatchObject([
      { agent: caller.id, path: 'src/a.ts', reason: 'discards-work' },
    ]);
  });
});

test('an attended person is asked, of everything in the line, and the command is not rewritten', async () => {
  const { box, join } = await twoAgents();
  const agent = await join('attended', { env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } });
  const answer = await agent.before('Bash', { command: 'git add -A; git reset --hard' });
  expect(answer).toEqual({
    permissionDecision: 'ask',
    permissionDecisionReason: expect.stringMatching(/`git add`.*claude-owner.*`git reset --hard`/s),
    additionalContext: expect.stringContaining('If they decline'),
  });
  const write = await agent.before('Write', { file_path: box.path('src/a.ts'), content: '' });
  expect(write.permissionDecision).toBe('deny');
});

test('a claim stops git from changing its paths, whoever wrote them, but not from leaving them alone', async () => {
  const { box, join } = project();
  await box.start();
  const [holder, caller] = [await join('holder'), await join('caller')];
  const actor = { kind: 'agent', agent: { id: holder.id, host: 'claude', subagent: false } };
  await claim(box.guard({ actor }), ['src/**'], { reason: 'moving "it"' });
  expect(await refused(caller, ['git checkout -- src/a.ts', 'git reset --hard', 'git stash'])).toEqual([]);
  expect(await caller.refusalOf('git reset --hard HEAD~1')).toContain('src/** is claimed by claude-holder');
  box.write('src/a.ts', 'by hand\n');
  expect(await caller.refusalOf('git stash')).toContain(String.raw`Reason: "moving \"it\""`);
  expect(await holder.refusalOf('git stash')).not.toContain('is claimed');
});

test('an alias is judged as what it stands for', async () => {
  const { box, caller } = await twoAgents();
  box.git('config', 'alias.wipe', 'reset --hard');
  box.git('config', 'alias.st', 'status');
  expect(await refused(caller, ['git wipe', 'git st'])).toEqual(['git wipe']);
});

test("dropping a stash is refused while it is the only place that holds another's work", async () => {
  const { owner, caller } = await twoAgents();
  await owner.bash('git stash push -q -u -- src/a.ts src/draft.ts');
  expect(await caller.refusalOf('git stash drop')).toContain('claude-owner');
  expect(await caller.refusalOf('git stash clear')).toContain('src/a.ts, src/draft.ts');
  expect(await refused(caller, ['git stash pop', 'git stash push src/b.ts && git stash drop'])).toEqual([]);
  await owner.bash('git stash apply -q');
  expect(await caller.refusalOf('git stash drop')).toBeUndefined();
});

test("a reversed patch is refused only if it takes out another's lines", async () => {
  const { caller } = await twoAgents();
  await caller.edit('src/a.ts', 'two', 'mine');
  const reversing = (line) =>
    `git apply -R <<'END'\n--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1 +1 @@\n-x\n+${line}\nEND`;
  expect(await caller.refusalOf(reversing('mine'))).toBeUndefined();
  expect(await caller.refusalOf(reversing('export const retries = 3;'))).toContain('claude-owner');
});

test('work in another worktree is at stake only for a command that reaches into it', async () => {
  const { box, join } = project();
  box.git('worktree', 'add', '--quiet', '../side', 'other');
  const [owner, caller] = [await join('owner', { cwd: box.path('../side') }), await join('caller')];
  await owner.edit('src/a.ts', 'one', 'theirs');
  await caller.edit('src/a.ts', 'one', 'mine');
  const reaching = ['git -C ../side stash', 'git worktree remove -f ../side', 'rm -rf ../side'];
  expect(await refused(caller, ['git reset --hard', 'git add -A', ...reaching])).toEqual(reaching);
});

describe('subagents', () => {
  async function family() {
    const made = project();
    const parent = await made.join('main');
    const [first, second] = [
      await made.join('main', { id: 'first' }),
      await made.join('main', { id: 'second' }),
    ];
    await parent.edit('src/a.ts', 'one', 'parent');
    return { ...made, parent, first, second };
  }

  test("may commit the parent's work, but not discard it, nor take a sibling's", async () => {
    const { first, second } = await family();
    expect(await refused(first, ['git add -A', 'git commit -am done', 'git stash'])).toEqual(['git stash']);
    await second.edit('src/b.ts', 'one', 'sibling');
    expect(await refused(first, ['git add -A', 'git restore src/b.ts'])).toHaveLength(2);
  });

  test('leave their work to the parent when they end', async () => {
    const { join, parent, first, second } = await family();
    await first.edit('src/b.ts', 'one', 'subagent');
    expect(await parent.refusalOf('git restore src/b.ts')).toContain('claude-first');
    await first.event('SubagentStop');
    expect(await parent.refusalOf('git reset --hard')).toBeUndefined();
    expect(await second.refusalOf('git restore src/b.ts')).toContain('claude-main');
    expect(await (await join('stranger')).refusalOf('git restore src/b.ts')).toContain('claude-main');
  });

  test('count as ended once the parent is interrupted, unless they go on', async () => {
    const { parent, first } = await family();
    await first.edit('src/b.ts', 'one', 'subagent');
    await parent.event('Interrupt');
    expect(await parent.refusalOf('git reset --hard')).toBeUndefined();
    await first.before('Read', { file_path: 'README.md' });
    expect(await parent.refusalOf('git reset --hard')).toContain('claude-first');
  });

  test('keep a parent live that waits for them in silence', async () => {
    const { parent, first, fallSilent } = await family();
    fallSilent(parent, 60);
    expect(await first.refusalOf('git stash')).toContain('claude-main');
  });
});

describe('a write of a whole file', () => {
  test("is refused once, showing the other's lines, and again after they write more", async () => {
    const { box, owner, caller } = await twoAgents();
    const input = { file_path: box.path('src/a.ts'), content: 'two\nmine\n' };
    const reason = async () => (await caller.before('Write', input)).permissionDecisionReason;
    expect(await reason()).toContain(
      'claude-owner has uncommitted changes in src/a.ts\n> 1: export const retries = 3;',
    );
    expect(await reason()).toBeUndefined();
    await owner.edit('src/a.ts', 'two', 'more');
    expect(await reason()).toContain('> 2: more');
  });

  test('passes if it keeps those lines, however indented', async () => {
    const { caller } = await twoAgents();
    expect(
      (await caller.write('src/a.ts', '{\r\n  export const retries = 3;\r\n}\r\n')).refused,
    ).toBeUndefined();
  });

  test('by a shell is treated alike, and secrets in the lines are masked', async () => {
    const { owner, caller } = await twoAgents();
    await owner.edit('src/a.ts', 'two', 'password = "hunter2hunter2"');
    const refusal = await caller.refusalOf('git show HEAD:src/a.ts > src/a.ts');
    expect(refusal).toContain('[masked]');
    expect(refusal).not.toContain('hunter2');
    expect(await caller.refusalOf('git show HEAD:src/a.ts > src/a.ts')).toBeUndefined();
  });
});

test("explain gives the same decisions, and does not use up a write's one refusal", async () => {
  const { box, caller } = await twoAgents();
  const guard = box.guard({ env: { ...box.env, CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'caller' } });
  const rules = [];
  for (const command of [
    'git stash',
    'git add .',
    'git switch other',
    'echo > src/a.ts',
    'git restore src/b.ts',
  ])
    rules.push((await explainShell(guard, command)).rule);
  expect(rules).toEqual(['discards-work', 'sweeps-work', 'switches-commit', 'overwrites-work', 'project']);
  expect(await caller.refusalOf('echo > src/a.ts')).toBeDefined();
  expect((await explainShell(guard, 'git restore src/b.ts', { subagent: true })).decision).toBe('refuse');
  expect((await box.cli(['explain', '--shell', 'git stash', '--json'])).json).toMatchObject({
    decision: 'refuse',
    path: box.path('src/a.ts'),
    reason: expect.stringContaining('claude-owner'),
  });
});

test('if git cannot answer, the call passes and the person is warned', async () => {
  const { box, caller } = await twoAgents();
  box.write('.git/index', 'damaged');
  const answer = await caller.before('Bash', { command: 'git reset --hard' });
  expect(answer).toEqual({
    systemMessage: expect.stringContaining("not checked against others' work"),
  });
});
