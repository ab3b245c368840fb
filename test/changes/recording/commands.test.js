import { describe, expect, test } from 'vitest';
import { blame, changes, doctor, exec, forgetChanges, undo } from '../../../src/index.js';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

const TOKEN = `ghp_${'a1'.repeat(18)}`;

/** Ann has written a line by name, and Bob's script has then ruined another file. */
async function worked(config = {}) {
  const box = scratch({ config });
  box.write('src/a.txt', 'one\ntwo\n');
  box.write('src/b.txt', 'kept\n');
  const [ann, bob] = ['ann', 'bob'].map((conversation) => claudeAgent(box, { conversation }));
  await ann.event('UserPromptSubmit', { prompt: `Use ${TOKEN} here` });
  await ann.write('src/a.txt', `one\n${TOKEN}\n`);
  await bob.event('UserPromptSubmit', { prompt: 'Tidy up' });
  await bob.bash(`awk 'BEGIN { print "\\033[2Jruined" > "src/b.txt" }'`);
  return { box, ann, bob };
}

test('changes and blame give the documented JSON, masked unless raw', async () => {
  const { box } = await worked();
  const common = {
    id: expect.stringMatching(/^[\da-f]{12}$/),
    at: expect.any(String),
    candidates: [],
    session: null,
    turn: expect.stringMatching(/^[\da-f]{8}$/),
  };
  const { json } = await box.cli(['changes', '--json']);
  expect(json).toEqual({
    ok: true,
    changes: [
      {
        ...common,
        agent: 'claude-ann',
        certainty: 'named',
        prompt: 'Use [masked] here',
        tool: 'Write',
        files: [{ path: 'src/a.txt', kind: 'modified' }],
      },
      {
        ...common,
        agent: 'claude-bob',
        certainty: 'observed',
        prompt: 'Tidy up',
        tool: 'Bash',
        files: [{ path: 'src/b.txt', kind: 'modified' }],
      },
    ],
  });
  const { id, at } = json.changes[0];
  expect((await box.cli(['blame', '--json', 'a.txt'], { cwd: 'src' })).json).toEqual({
    ok: true,
    lines: [
      { line: 1, text: 'one', agent: null, change: null, prompt: null, at: null, certainty: null },
      {
        line: 2,
        text: '[masked]',
        agent: 'claude-ann',
        change: id,
        prompt: 'Use [masked] here',
        at,
        certainty: 'named',
      },
    ],
  });
  const guard = box.guard();
  expect(JSON.stringify(changes(guard, { diff: true }))).not.toContain(TOKEN);
  expect(changes(guard, { agent: 'ann', diff: true, raw: true })).toMatchObject([
    { prompt: `Use ${TOKEN} here`, files: [{ diff: `@@ -1,2 +1,2 @@\n one\n-two\n+${TOKEN}\n` }] },
  ]);
  expect(changes(guard, { paths: ['src/b.txt'], since: '1h' })).toMatchObject([{ agent: 'claude-bob' }]);
  expect(changes(guard, { last: 1 })).toMatchObject([{ agent: 'claude-bob' }]);
  expect(changes(guard, { since: '2999-01-01' })).toEqual([]);
  expect(() => changes(guard, { agent: 'claude' })).toThrow('matches several agents');
  expect(() => blame(guard, '../outside')).toThrow('is outside');
});

test("a diff is coloured, and a file's text cannot move the cursor", async () => {
  const { box } = await worked();
  const { stdout } = await box.cli(['changes', '--diff', 'src/b.txt'], { env: { FORCE_COLOR: '1' } });
  expect(stdout).toContain('claude-bob (likely)');
  expect(stdout).toContain('\x1b[31m-kept\x1b[39m');
  expect(stdout).toContain('\x1b[32m+\\u001b[2Jruined\x1b[39m');
});

test('a private key is masked line by line, so that line numbers hold', async () => {
  const { box, ann } = await worked();
  await ann.write('src/a.txt', '-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\nlast\n');
  expect(blame(box.guard(), 'src/a.txt').map(({ text }) => text)).toEqual([
    '[masked]',
    '[masked]',
    '[masked]',
    'last',
  ]);
});

test('undo says what it did, and exits 1 naming whoever has since changed a line', async () => {
  const { box, ann } = await worked();
  const [written, ruined] = changes(box.guard());
  const { stdout } = await box.cli(['undo', '--change', ruined.id.slice(2, 10)]);
  const own = changes(box.guard()).at(-1);
  expect(stdout).toBe(
    `Took back change ${ruined.id}, in 1 file:\n  restored     src/b.txt\nTo reverse this: session-guard undo --change ${own.id}\n`,
  );
  await ann.write('src/a.txt', 'one\nlater\n');
  const { code, json } = await box.cli(['undo', '--json', '--change', written.id]);
  const conflict = {
    path: 'src/a.txt',
    reason: 'changed',
    agent: 'claude-ann',
    change: changes(box.guard()).at(-1).id,
  };
  expect([code, json]).toEqual([1, { ok: false, change: null, restored: [], conflicts: [conflict] }]);
});

test("undo of an agent's work takes observed files only when told to", async () => {
  const { box } = await worked();
  const guard = box.guard();
  await expect(undo(guard, { agent: 'bob' })).rejects.toMatchObject({
    code: 'declined',
    facts: { observed: ['src/b.txt'] },
  });
  await expect(undo(guard, { agent: 'bob', approve: () => false })).rejects.toMatchObject({
    code: 'declined',
  });
  expect(await undo(guard, { agent: 'bob', dryRun: true })).toMatchObject({
    change: null,
    restored: ['src/b.txt'],
  });
  expect(box.read('src/b.txt')).toContain('ruined');
  await undo(guard, { agent: 'bob', yes: true });
  await undo(guard, { agent: 'ann' });
  expect([box.read('src/a.txt'), box.read('src/b.txt')]).toEqual(['one\ntwo\n', 'kept\n']);
});

test("an agent undoes its own change, and a subagent neither its parent's nor by hiding", async () => {
  const { box, ann, bob } = await worked();
  const helper = claudeAgent(box, { conversation: 'ann', id: 'helper' });
  expect((await helper.bash('session-guard undo src/a.txt')).ran.stderr).toContain('may undo only its own');
  expect((await helper.bash('env -u CLAUDECODE session-guard undo src/a.txt')).refused).toContain(
    'as if it were a person',
  );
  expect((await bob.bash('session-guard changes --forget --yes src')).refused).toContain('changes --forget');
  await ann.bash('session-guard undo src/a.txt');
  expect(changes(box.guard()).slice(2)).toMatchObject([
    { agent: 'claude-ann', certainty: 'named', tool: 'undo' },
  ]);
});

test('recorded versions are dropped only with consent', async () => {
  const { box } = await worked();
  await expect(forgetChanges(box.guard(), ['src/a.txt'])).rejects.toMatchObject({ code: 'declined' });
  await expect(
    forgetChanges(box.guard({ env: { ...box.env, CLAUDECODE: '1' } }), ['src'], { yes: true }),
  ).rejects.toMatchObject({ code: 'not-allowed' });
  expect((await box.cli(['changes', '--forget', '--yes', 'src/a.txt'])).stdout).toContain(
    'Dropped 2 recorded versions, from 1 change',
  );
  expect(changes(box.guard())).toMatchObject([{ agent: 'claude-bob' }]);
});

test("a subagent's prompt is its task, and a task's notification is not the person's prompt", async () => {
  const { box, ann } = await worked();
  box.write(
    `${box.home}/.claude/projects/ws/ann/subagents/agent-helper.jsonl`,
    '{"type":"user","message":{"content":"Add c"}}\n',
  );
  await claudeAgent(box, { conversation: 'ann', id: 'helper' }).write('src/c.txt');
  await ann.event('UserPromptSubmit', { prompt: '<task-notification>done</task-notification>' });
  await ann.write('src/d.txt');
  expect(changes(box.guard(), { agent: 'ann' }).map(({ prompt }) => prompt)).toEqual([
    'Use [masked] here',
    'Add c',
    'Use [masked] here',
  ]);
});

test('a redirected write is recorded where it lands, in the session', async () => {
  const box = scratch();
  const session = await box.start();
  await claudeAgent(box).write('artifacts/plan.md');
  expect(changes(box.guard(), { session })).toMatchObject([
    { certainty: 'named', files: [{ path: `sessions/${session}/artifacts/plan.md`, kind: 'added' }] },
  ]);
});

test("files written under exec are that agent's, also while another's command waits for it", async () => {
  const box = scratch();
  await box.start();
  await exec(box.guard(), ['sh', '-c', 'echo 1 > alone.js'], { agent: 'worker' });
  await claudeAgent(box).bash(`session-guard exec --agent child -- awk 'BEGIN { print 1 > "nested.js" }'`);
  expect(changes(box.guard()).map(({ agent, files }) => [agent, files[0].path])).toEqual([
    ['worker', 'alone.js'],
    ['child', 'nested.js'],
  ]);
});

describe('when it is not recording', () => {
  const found = async (guard) =>
    (await doctor(guard)).map(({ code }) => code).filter((code) => code.startsWith('changes'));

  test('"changes": false stores nothing, and "history": false no prompt', async () => {
    const off = await worked({ changes: false });
    expect([changes(off.box.guard()), off.box.exists('.session-guard/state/changes')]).toEqual([[], false]);
    await expect(undo(off.box.guard(), { paths: ['src'] })).rejects.toThrow('"changes": false');
    const { box } = await worked({ history: false, changes: { keep: '1d' } });
    expect(changes(box.guard()).map(({ prompt }) => prompt)).toEqual([null, null]);
    expect(JSON.stringify(box.snapshot('.session-guard'))).not.toContain('Tidy up');
  });

  test('with no git the hook is silent, and doctor says so', async () => {
    const box = scratch({ config: {} });
    expect(await claudeAgent(box, { env: { PATH: box.home } }).write('a.js')).toMatchObject({
      before: {},
      after: {},
    });
    expect(await found(box.guard({ env: { PATH: box.home } }))).toEqual(['changes-off']);
  });

  test('a failure lets the tool run, warns once, and shows in doctor', async () => {
    const { box, ann } = await worked();
    box.write('.session-guard/state/changes/format', '');
    const [first, second] = [await ann.write('a.js'), await ann.write('b.js')];
    expect(first.before).toEqual({
      systemMessage: expect.stringContaining('Changes are not being recorded'),
    });
    expect([first.after, second.before, second.after]).toEqual([{}, {}, {}]);
    expect(await found(box.guard())).toEqual(['changes-unusable']);
  });
});
