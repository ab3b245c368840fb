// Getting destroyed work back, through the hooks and the command line.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { forgetChanges, undo } from '../../src/changes/operations.js';
import { blame } from '../../src/changes/queries.js';
import { project } from './team.js';

const offeredIn = (text) => /undo --change (\w+)/.exec(text)[1];
const asAgent = (box, conversation) =>
  box.guard({ env: { ...box.env, CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: conversation } });

/** A command whose text the guard cannot read, so that nothing stops it. */
async function script(box, agent, command) {
  box.write('../job.sh', command);
  await agent.before('Bash', { command: 'make job' });
  await box.run('sh', ['../job.sh']);
  return agent.after('Bash', { command: 'make job' });
}

test("the offered undo also takes back the destroyer's later edit of those lines, and says so", async () => {
  const { box, join } = project();
  await join('main');
  const helper = await join('main', { id: 'helper' });
  box.write('src/a.ts', 'one by hand\ntwo\n');
  await helper.bash('sed -i s/one/1/ src/a.ts');
  const { systemMessage } = await script(box, helper, 'git checkout -- src/a.ts');
  await helper.bash('sed -i s/one/1/ src/a.ts');
  const result = await undo(box.guard(), { change: offeredIn(systemMessage) });
  expect([result.conflicts, result.alsoUndone.length]).toEqual([[], 1]);
  expect(box.read('src/a.ts')).toBe('1 by hand\ntwo\n');
});

test('a later edit by somebody else, or after an ordinary change, is still a conflict', async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob')];
  box.write('src/a.ts', 'one by hand\ntwo\n');
  const { systemMessage } = await script(box, ann, 'git checkout -- src/a.ts');
  await bob.edit('src/a.ts', 'one', 'first');
  await bob.edit('src/a.ts', 'first', 'initial');
  const edit = (await box.cli(['changes', '--json'])).json.changes.at(-2);
  for (const change of [offeredIn(systemMessage), edit.id])
    expect((await undo(box.guard(), { change })).conflicts).toMatchObject([{ agent: 'claude-bob' }]);
});

test('an agent may restore its own destroyed work, and nothing else of that change', async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob'), await join('cy')];
  await ann.edit('src/a.ts', 'one', 'export const retries = 3;');
  await script(box, bob, 'git checkout -- src/a.ts; echo bob >> src/b.ts');
  const change = offeredIn(
    (await ann.before('Read', { file_path: box.path('README.md') })).additionalContext,
  );
  await expect(undo(asAgent(box, 'cy'), { change })).rejects.toThrow('An agent may undo only its own');
  await undo(asAgent(box, 'ann'), { change });
  expect([box.read('src/a.ts'), box.read('src/b.ts')]).toEqual([
    'export const retries = 3;\ntwo\n',
    'one\ntwo\nbob\n',
  ]);
});

test("an agent may not undo another's ordinary edit of its line", async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob')];
  await ann.edit('src/a.ts', 'one', 'export const retries = 3;');
  await bob.edit('src/a.ts', '3', '5');
  await expect(undo(asAgent(box, 'ann'), { paths: ['src/a.ts'] })).rejects.toThrow('may undo only its own');
});

test('an agent whose work a person undid is told once, at its next call, but not of its own undo', async () => {
  const { box, join } = project();
  const ann = await join('ann');
  const told = async () => (await ann.before('Read', { file_path: box.path('README.md') })).additionalContext;
  await ann.edit('src/a.ts', 'one', 'first');
  await ann.edit('src/b.ts', 'one', 'first');
  await undo(asAgent(box, 'ann'), { paths: ['src/b.ts'] });
  await undo(box.guard(), { paths: ['src/a.ts'], dryRun: true });
  expect(await told()).toBeUndefined();
  await undo(box.guard(), { paths: ['src/a.ts'] });
  expect(await told()).toMatch(/the person undid your changes in src\/a\.ts /);
  expect(await told()).toBeUndefined();
});

test("a client's rewind that removed a hand edit is undone at the first try", async () => {
  const { box, join } = project();
  const ann = await join('ann');
  await ann.edit('src/a.ts', 'one', 'first');
  fs.appendFileSync(box.path('src/a.ts'), 'by hand\n');
  await ann.edit('src/a.ts', 'two', 'second');
  box.write('src/a.ts', 'one\ntwo\n');
  await undo(box.guard(), { paths: ['src/a.ts'] });
  expect(box.read('src/a.ts')).toBe('first\nsecond\nby hand\n');
});

test('several changes, or several agents, are undone together', async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob')];
  await ann.edit('src/a.ts', 'one', 'first');
  await bob.edit('src/a.ts', 'first', 'initial');
  const change = (await box.cli(['changes', '--json'])).json.changes.map(({ id }) => id);
  expect((await undo(box.guard(), { agent: ['ann', 'bob'], dryRun: true })).undone).toEqual(change);
  expect(await undo(box.guard(), { change })).toMatchObject({ undone: change, conflicts: [] });
  expect(box.read('src/a.ts')).toBe('one\ntwo\n');
});

test('after `changes --forget`, an edit can be undone and is blamed for its own line only', async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob')];
  await ann.edit('src/a.ts', 'one', 'first');
  await forgetChanges(box.guard(), ['src/a.ts'], { yes: true });
  await bob.edit('src/a.ts', 'two', 'second');
  expect(blame(box.guard(), 'src/a.ts').map(({ agent }) => agent)).toEqual([null, 'claude-bob']);
  await undo(box.guard(), { paths: ['src/a.ts'] });
  expect(box.read('src/a.ts')).toBe('first\ntwo\n');
});

test("a formatter's pass over an agent's line does not end its protection", async () => {
  const { box, join } = project();
  const [ann, bob] = [await join('ann'), await join('bob')];
  await ann.edit('src/a.ts', 'one', 'export const retries = 3');
  await script(box, bob, "sed -i 's/3$/3;/' src/a.ts");
  expect(await bob.refusalOf('git checkout -- .')).toContain(
    'claude-ann has uncommitted changes in src/a.ts',
  );
  await bob.edit('src/a.ts', '3', '5');
  expect(await bob.refusalOf('git checkout -- .')).toContain(
    'claude-ann has uncommitted changes in src/a.ts',
  );
});
