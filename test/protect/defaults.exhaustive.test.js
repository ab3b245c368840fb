// A destructive call passes freely only when all that it would destroy is the caller's own.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { status } from '../../src/insight/status.js';
import { project, sample, twoAgents } from './team.js';

const ATTENDED = { env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } };
const nextCall = async (agent) => (await agent.before('Read', { file_path: 'README.md' })).additionalContext;
const prompt = (agent) => agent.event('UserPromptSubmit', { prompt: 'Go on' });

/** A lone agent, in a checkout that held the person's edits before anything was recorded. */
async function overPersonsEdits(options) {
  const made = project();
  made.box.write('src/a.ts', 'by hand\ntwo\n');
  made.box.write('src/draft.ts', 'by hand\n');
  return { ...made, agent: await made.join('lone', options) };
}

function runScript(box, agent, text) {
  box.write('../job.sh', text);
  return agent.bash('sh ../job.sh');
}

describe("the person's work", () => {
  test('stops a discard once in each turn, however it is spelled', async () => {
    const { box, agent } = await overPersonsEdits();
    box.write('../list', 'src/a.ts\n');
    const commands = [
      'git reset --hard',
      'git checkout -- .',
      'git stash',
      'git stash; git stash pop; git restore src',
      'git clean -f src',
      'git clean -f $(cat ../list)',
      'rm -r src',
      'cp README.md src/a.ts',
      'watch -n 5 git reset --hard',
      'parallel rm ::: src/b.ts src/draft.ts',
      'echo src/draft.ts | parallel -j2 "rm -f {}"',
      'git restore --pathspec-from-file=../list',
      'git diff --name-only > ../fresh; git checkout --pathspec-from-file ../fresh',
      'echo src/a.ts | git rm -f --pathspec-from-file=-',
    ];
    for (const command of sample(commands)) {
      await prompt(agent);
      expect(await agent.refusalOf(command), command).toMatch(
        /the person has uncommitted changes in src\/.*repeat/s,
      );
      expect(await agent.refusalOf(command), command).toBeUndefined();
    }
  });

  test('does not stop what leaves it alone, or puts it back', async () => {
    const { box, agent } = await overPersonsEdits();
    box.write('.git/info/exclude', 'dist\n');
    box.write('dist/app.js', 'built\n');
    await agent.write('scratch/try.js');
    await agent.edit('src/b.ts', 'one', 'mine');
    for (const command of [
      'git stash && npm test; git stash pop',
      'git pull --rebase --autostash',
      'git restore src/b.ts; rm README.md; rm -rf dist scratch',
      'echo src/b.ts | git restore --pathspec-from-file=-',
      'git add -A; git switch other',
    ])
      expect(await agent.refusalOf(command), command).toBeUndefined();
  });

  test('counts where the agent has also edited the file, and where the person only removed lines', async () => {
    const { box, join } = project();
    box.write('src/a.ts', 'by hand\ntwo\n');
    box.write('src/b.ts', 'two\n');
    const agent = await join('lone');
    await agent.edit('src/a.ts', 'two', 'two\nmine');
    await agent.edit('src/b.ts', 'two', 'two\nmine');
    expect(await agent.refusalOf('git reset --hard')).toContain(
      'the person has uncommitted changes in src/a.ts, src/b.ts',
    );
  });

  test('is asked about each time, and after a No the agent learns why', async () => {
    const { box, agent } = await overPersonsEdits(ATTENDED);
    const ask = async () => (await agent.before('Bash', { command: 'git reset --hard' })).permissionDecision;
    expect([await ask(), await ask()]).toEqual(['ask', 'ask']);
    expect((await prompt(agent)).additionalContext).toMatch(/did not run.*src\/a\.ts/s);
    await agent.bash('git reset --hard');
    expect((await prompt(agent)).additionalContext ?? '').not.toContain('did not run');
    box.write('src/b.ts', 'unseen\n');
    expect((await agent.write('src/b.ts')).before.permissionDecision).toBe('ask');
  });

  test('in a stash stops a drop once, and a dropped stash is reported with a command that works', async () => {
    const { box, join } = project();
    box.write('src/a.ts', 'by hand\n');
    box.git('stash');
    const agent = await join('lone');
    expect(await agent.refusalOf('git stash clear')).toContain(
      'the person has uncommitted changes in src/a.ts',
    );
    const { after } = await agent.bash('git stash clear');
    await box.sh(`${/git stash store.*/.exec(after.systemMessage)[0]} && git stash pop`);
    expect(box.read('src/a.ts')).toBe('by hand\n');
  });

  test('is still theirs once the agent has popped their stash', async () => {
    const { box, join } = project();
    box.write('src/a.ts', 'by hand\n');
    box.git('stash');
    const agent = await join('lone');
    expect((await agent.bash('git stash pop')).after).toEqual({});
    expect(await agent.refusalOf('git checkout .')).toContain(
      'the person has uncommitted changes in src/a.ts',
    );
  });

  test('costs ordinary calls no run of git', async () => {
    const runs = [];
    for (const protect of [true, false]) {
      const { box, join } = project({ protect });
      const real = (await box.sh('command -v git')).stdout.trim();
      const log = box.write('../runs', '');
      fs.chmodSync(box.write('../spy/git', `#!/bin/sh\necho >> '${log}'\nexec '${real}' "$@"\n`), 0o755);
      box.write('src/a.ts', 'by hand\n');
      box.write('.git/info/exclude', 'dist\n');
      box.write('dist/app.js', 'built\n');
      const agent = await join('lone', { env: { PATH: `${box.path('../spy')}:${box.env.PATH}` } });
      for (const text of ['first\n', 'second\n']) await agent.write('try.js', text);
      await agent.write('src/b.ts', 'mine\n');
      for (const command of ['rm -rf dist try.js', 'git add src/b.ts && git checkout -b topic', 'npm test'])
        expect(await agent.refusalOf(command)).toBeUndefined();
      runs.push(box.read(log).length);
    }
    expect(runs[1]).toBeGreaterThan(0);
    expect(runs[0]).toBe(runs[1]);
  });

  test('is reported lost when a script commits it and drops the commit', async () => {
    const { box, agent } = await overPersonsEdits();
    const { after } = await runScript(box, agent, 'git commit -qam all; git reset -q --hard HEAD~');
    await box.sh(/session-guard undo .*/.exec(after.systemMessage)[0]);
    expect(box.read('src/a.ts')).toBe('by hand\ntwo\n');
  });

  test('stops a write once if it is newer than what the agent has read', async () => {
    const { box, agent } = await overPersonsEdits();
    const write = async (content) => (await agent.write('src/a.ts', content)).refused;
    const read = () => agent.before('Read', { file_path: box.path('src/a.ts') });
    await agent.edit('src/a.ts', 'two', 'mine');
    expect(await write('first\n')).toBeUndefined();
    fs.appendFileSync(box.path('src/a.ts'), 'seen\n');
    await read();
    expect(await write('second\n')).toBeUndefined();
    fs.appendFileSync(box.path('src/a.ts'), 'seen too\n');
    await read();
    await prompt(agent);
    fs.appendFileSync(box.path('src/a.ts'), 'unseen\n');
    expect(await write('third\n')).toMatch(
      /the person has uncommitted changes in src\/a\.ts\n> 3: unseen\nRead/,
    );
    expect(await write('third\n')).toBeUndefined();
  });
});

describe("the caller's own work", () => {
  test('goes silently: its stash, its conflicted merge and its scratch files', async () => {
    const { box, join } = project();
    box.git('checkout', '--quiet', 'other');
    box.write('src/a.ts', 'theirs\ntwo\n');
    box.write('src/new.ts', 'theirs\n');
    box.git('add', 'src');
    box.git('commit', '--quiet', '--message=Theirs');
    box.git('checkout', '--quiet', '-');
    const agent = await join('lone');
    await agent.edit('src/a.ts', 'one', 'mine');
    for (const command of [
      'git stash -q',
      'git stash pop -q',
      'git commit -qam mine',
      'git merge other',
      'git merge --abort',
      'git checkout other -- src',
      'git reset --hard',
      'echo x > notes.tmp; echo y >> src/b.ts',
      'rm notes.tmp; git stash -q',
      'git stash drop',
      'git reset --hard HEAD~1',
    ]) {
      const { refused, after } = await agent.bash(command);
      expect([refused, after], command).toEqual([undefined, {}]);
    }
  });

  test('that was only observed in a file it never named goes too, and the person is told how to get it back', async () => {
    const { box, join } = project();
    const agent = await join('lone');
    await runScript(box, agent, 'echo saved meanwhile >> src/a.ts');
    const { after } = await agent.bash('git checkout -q .');
    expect(after.additionalContext).toBeUndefined();
    await box.sh(/session-guard undo .*/.exec(after.systemMessage)[0]);
    expect(box.read('src/a.ts')).toContain('saved meanwhile');
  });
});

describe('another agent', () => {
  test('that has long been in one command is still protected', async () => {
    const { owner, caller, fallSilent } = await twoAgents();
    await owner.before('Bash', { command: 'npm test' });
    fallSilent(owner, 20);
    for (const _ of [1, 2]) expect(await caller.refusalOf('git reset --hard')).toContain('ask the person');
  });

  test('that was quiet is told of its loss when it comes back', async () => {
    const { owner, caller, fallSilent } = await twoAgents();
    fallSilent(owner, 20);
    expect((await caller.bash('git reset --hard')).refused).toContain('claude-owner (no longer at work)');
    await caller.bash('git reset --hard');
    expect(await nextCall(owner)).toContain('your uncommitted work in src/a.ts');
  });

  test('has its commit defended until another branch holds it', async () => {
    const { box, owner, caller } = await twoAgents();
    await owner.bash('git commit -qm theirs src/a.ts');
    const branch = box.git('branch', '--show-current').trim();
    expect(await caller.refusalOf('git reset HEAD~1')).toMatch(
      /drop another agent's commits.*claude-owner made/s,
    );
    expect(await caller.refusalOf('git reset HEAD~1')).toBeUndefined();
    await prompt(caller);
    expect(await owner.refusalOf('git reset HEAD~1')).toBeUndefined();
    expect(await caller.refusalOf('git branch keep; git reset HEAD~1')).toBeUndefined();
    box.git('checkout', '--quiet', 'other~');
    expect(await caller.refusalOf(`git branch -D ${branch}`)).toContain('claude-owner made');
    await prompt(caller);
    box.git('branch', 'keep', branch);
    expect(await caller.refusalOf(`git branch -D ${branch}`)).toBeUndefined();
  });

  test('in mid-turn stops a switch of branch once, and is told of it', async () => {
    const { box, join } = project();
    box.git('branch', 'same');
    box.git('worktree', 'add', '--quiet', '--detach', '../side');
    const [owner, caller] = [await join('owner'), await join('caller')];
    const away = await join('away', { cwd: box.path('../side') });
    const refusal = await caller.refusalOf('git checkout same');
    expect(refusal).toContain('claude-owner is in mid-turn');
    expect(refusal).not.toContain('claude-away');
    await caller.bash('git checkout -q same');
    expect([await nextCall(owner), await nextCall(away)]).toEqual([
      expect.stringContaining('to the branch same'),
      undefined,
    ]);
  });

  test('has the whole file masked before its lines are shown', async () => {
    const { box, join } = project();
    const body = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7';
    const edge = (word) => `-----${word} PRIVATE KEY-----\n`;
    box.write('src/a.ts', `${edge('BEGIN')}old\n${edge('END')}`);
    const [owner, caller] = [await join('owner'), await join('caller')];
    await owner.edit('src/a.ts', 'old', body);
    expect((await caller.write('src/a.ts')).refused).toContain('> 2: [masked]');
  });
});

describe('destroyed work', () => {
  const destroyed = (box) => status(box.guard()).destroyed;

  test('is in the status until it is undone, or comes back from a stash', async () => {
    const { box, agent } = await overPersonsEdits();
    await runScript(box, agent, 'git stash -q');
    expect(destroyed(box)).toHaveLength(1);
    await agent.bash('git stash pop -q');
    await agent.edit('src/a.ts', 'two', 'mine');
    expect(destroyed(box)).toEqual([]);
    await runScript(box, agent, 'rm src/draft.ts');
    const [{ undo }] = destroyed(box);
    expect(destroyed(box)).toMatchObject([{ agent: agent.id, files: [{ path: 'src/draft.ts' }] }]);
    expect((await box.cli(['status'])).stdout).toMatch(new RegExp(`src/draft.ts +${undo}`));
    await box.sh(undo);
    expect(destroyed(box)).toEqual([]);
  });

  test.each(sample(['git worktree remove --force ../side', 'rm -rf ../side']))(
    'that went with a worktree by `%s` is merged into the present checkout',
    async (command) => {
      const { box, join } = project();
      box.write('src/a.ts', 'one\ntwo\nthree\nfour\nfive\n');
      box.git('commit', '--quiet', '--all', '--message=Longer');
      box.git('worktree', 'add', '--quiet', '../side');
      const [owner, caller] = [await join('owner', { cwd: box.path('../side') }), await join('caller')];
      await owner.edit('src/a.ts', 'one', 'theirs');
      await owner.event('SessionEnd');
      box.write('../side/notes.md', 'by hand\n');
      await caller.edit('src/a.ts', 'five', 'mine');
      expect((await caller.bash(command)).refused).toMatch(/claude-owner \(no longer at work\).*the person/s);
      const { systemMessage } = (await caller.bash(command)).after;
      expect(systemMessage).toContain('by claude-owner, in src/a.ts');
      const [{ undo }] = destroyed(box);
      expect(systemMessage).toContain(undo);
      expect((await box.sh(undo)).code).toBe(0);
      expect([box.read('src/a.ts'), box.read('notes.md'), destroyed(box)]).toEqual([
        'theirs\ntwo\nthree\nfour\nmine\n',
        'by hand\n',
        [],
      ]);
    },
  );
});

describe("the repository and the guard's files", () => {
  test('cannot be removed', async () => {
    const { agent } = await overPersonsEdits();
    for (const command of [
      'rm -rf .git',
      'rm -rf .git/session-guard',
      'mv .git ../away',
      'rm -r .git/objects',
    ])
      expect(await agent.refusalOf(command), command).toContain('only a person may remove');
    expect(await agent.refusalOf('rm -f .git/index.lock .git/hooks/pre-commit')).toBeUndefined();
  });

  test('are safe from git clean, stash -u and sparse-checkout, which are judged as git would act', async () => {
    const { box, join } = project();
    expect((await box.cli(['init', '--host', 'claude', '--host', 'codex'])).code).toBe(0);
    await box.start();
    const agent = await join('lone');
    const refusal = (command) => agent.refusalOf(command);
    expect(await refusal('git clean -fd')).toContain('refused to change');
    for (const attempt of ['first', 'repeated'])
      expect(await refusal('git stash -u'), attempt).toContain("session-guard's hooks");
    for (const command of ['git stash', 'git stash push -u -- src', 'git stash -u; npm test; git stash pop'])
      expect(await refusal(command), command).toBeUndefined();
    box.git('add', '--all', '--', '.', ':!sessions');
    box.git('commit', '--quiet', '--message=Wiring');
    expect((await refusal('git stash -u')) ?? '').not.toContain('refused to change');
    expect(await refusal('git clean -fd')).toContain('refused to change sessions');
    expect(await refusal('git clean -fdx -e sessions -e .session-guard -e .claude')).toBeUndefined();
    box.git('add', '--all');
    box.git('commit', '--quiet', '--message=Session');
    expect(await refusal('git clean -fd')).toBeUndefined();
    expect(await refusal('git sparse-checkout set src')).toContain('refused to change');
    expect(
      await refusal('git sparse-checkout set src sessions .session-guard .claude .codex'),
    ).toBeUndefined();
  });
});
