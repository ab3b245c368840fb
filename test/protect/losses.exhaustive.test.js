import { expect, test } from 'vitest';
import { project, sample, twoAgents } from './team.js';

/** A call that the analysis cannot see into. */
function runScript(box, agent, text) {
  box.write('../job.sh', text);
  return agent.bash('sh ../job.sh');
}

const nextCall = (agent) => agent.before('Read', { file_path: 'README.md' });

test.each(
  sample([
    ['reverts', 'git checkout -q -- src/a.ts', 'src/a.ts'],
    ['deletes', 'rm src/draft.ts', 'src/draft.ts'],
    ['wipes out', 'echo generated > src/a.ts', 'src/a.ts'],
  ]),
)(
  "after a script %s another's work, all three are told once, with a command that works",
  async (_, script, file) => {
    const { box, owner, caller } = await twoAgents();
    const before = box.read(file);
    const { after } = await runScript(box, caller, script);
    const told = new RegExp(`claude-caller.*by claude-owner, in ${file}\n.*undo --change`, 's');
    expect(after).toEqual({
      systemMessage: expect.stringMatching(told),
      additionalContext: expect.stringMatching(told),
    });

    const [undo] = /session-guard undo .*/.exec(after.systemMessage);
    const { additionalContext } = await nextCall(owner);
    expect(additionalContext).toContain(`your uncommitted work in ${file}`);
    expect(additionalContext).toContain(undo);
    expect([await nextCall(owner), await nextCall(caller), await caller.event('Stop')]).toEqual([{}, {}, {}]);
    expect((await box.sh(undo)).code).toBe(0);
    expect(box.read(file)).toBe(before);
  },
);

test("a lone agent that discards the person's work at its second try is let, and both are told", async () => {
  const { box, join } = project();
  const agent = await join('lone');
  box.write('src/a.ts', 'by hand\n');
  await agent.bash('git reset -q --hard');
  const { after } = await agent.bash('git reset -q --hard');
  expect(after.systemMessage).toContain('by the person or an unknown writer, in src/a.ts');
});

test('the notices stay with "protect": false', async () => {
  const { caller } = await twoAgents({ protect: false });
  expect((await caller.bash('git stash -q')).after.systemMessage).toContain('claude-owner');
});

test('the second try of a write is reported, and an edit that reverts', async () => {
  const { caller } = await twoAgents();
  await caller.write('src/draft.ts', 'other\n');
  expect((await caller.write('src/draft.ts', 'other\n')).after.systemMessage).toContain('src/draft.ts');
  expect((await caller.edit('src/a.ts', 'export const retries = 3;', 'one')).systemMessage).toContain(
    'src/a.ts',
  );
});

test.each(
  sample([
    ["discards the caller's own", 'git checkout -q -- src/b.ts; rm src/mine.ts'],
    ['reformats', String.raw`printf 'export const retries =\n  3\ntwo\n' > src/a.ts`],
    ['renames', 'mv src/draft.ts src/retry.ts'],
    ['stashes and pops', 'git stash -qu; git stash pop -q'],
    [
      'commits and switches away',
      'git add src; git commit -qm all; git checkout -q other; git checkout -q -',
    ],
  ]),
)('nobody is told of a script that %s', async (_, script) => {
  const { box, owner, caller } = await twoAgents();
  const { ran, after } = await runScript(box, caller, script);
  expect([ran.code, after, await nextCall(owner)]).toEqual([0, {}, {}]);
});

test("an owner's message outlasts events that cannot carry it", async () => {
  const { box, owner, caller } = await twoAgents();
  await runScript(box, caller, 'rm src/draft.ts');
  await owner.event('Stop');
  expect(await owner.refusalOf('git stash')).not.toContain('src/draft.ts');
  expect((await nextCall(owner)).additionalContext).toContain('src/draft.ts');
});
