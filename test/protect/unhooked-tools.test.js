// A tool with no hook changes files between two events of an agent's turn.
import { expect, test } from 'vitest';
import { undo } from '../../src/changes/operations.js';
import { unrestoredWork } from '../../src/protect/unrestored.js';
import { project, twoAgents } from './team.js';

const NOTES = 'Ask about the retry budget\nCheck the proxy timeout\nWrite the release note\n';
const noticeAtEnd = async (agent) => (await agent.event('Stop')).systemMessage;

test.for([
  ['deletes', 'rm src/draft.ts', 'src/draft.ts'],
  ['overwrites', 'echo generated > src/draft.ts', 'src/draft.ts'],
  ['reverts', 'git checkout -- src/a.ts', 'src/a.ts'],
])("one that %s another agent's work is reported once, and can be undone", async ([, script, file]) => {
  const { box, owner, caller } = await twoAgents();
  const text = box.read(file);
  await box.sh(script);
  // A later command sees the change first, and must neither take it nor hide it.
  await caller.bash('sh -c true');
  const notice = await noticeAtEnd(caller);

  expect(notice).toContain('the person or a tool with no hook');
  expect(notice).not.toContain('caller');
  expect(await noticeAtEnd(caller)).toBeUndefined();
  const told = await owner.before('Read', { file_path: box.path('README.md') });
  expect(told.additionalContext).toContain(file);
  const { changes } = (await box.cli(['changes', '--json', file])).json;
  expect(changes.at(-1)).toMatchObject({ certainty: 'outside', agent: null });

  await undo(box.guard(), { change: /undo --change (\w+)/.exec(notice)[1] });
  expect([box.read(file), unrestoredWork(box.guard())]).toEqual([text, []]);
});

test('a loss in a turn whose end the client never reports is found when the agent ends', async () => {
  const { box, owner, caller } = await twoAgents();
  await box.sh('rm src/draft.ts');
  await caller.event('SessionEnd');

  expect(unrestoredWork(box.guard())).toMatchObject([{ files: [{ path: 'src/draft.ts' }] }]);
  const told = await owner.before('Read', { file_path: box.path('README.md') });
  expect(told.additionalContext).toContain('src/draft.ts');
});

test('a turn of OpenCode whose prompt comes with its start is searched too', async () => {
  const { box } = project();
  const send = async (hook, more) => {
    const input = JSON.stringify({ hook, session_id: 'main', cwd: box.root, ...more });
    return (await box.cli(['hook', 'opencode'], { input })).stdout;
  };
  for (const name of ['first.md', 'second.md']) {
    box.write(name, NOTES + name);
    await send('experimental.chat.system.transform', { prompt: 'Tidy up' });
    await box.sh(`rm ${name}`);
    expect(await send('session.idle')).toContain(name);
  }
});

test.for(['rm notes.md', 'echo generated > notes.md'])(
  "the person's work is reported after `%s`, though a second prompt joins the turn",
  async (script) => {
    const { box, join } = project();
    box.write('notes.md', NOTES);
    const agent = await join('main');
    await box.sh(script);
    await agent.event('UserPromptSubmit', { prompt: 'And the tests' });
    expect(await noticeAtEnd(agent)).toContain('notes.md');
  },
);

test.for([
  ['rewrites a line', 'sed -i "s/^Check.*/Done/" notes.md; sed -i "s/by hand/anew/" src/b.ts'],
  ['renames a file', 'mv notes.md todo.md'],
  ['stashes', 'git stash -qu -- notes.md src'],
  ['commits and switches', 'git add notes.md src; git commit -qm Notes; git checkout -q other'],
  ["rejects the agent's own edit", 'git checkout -- src/a.ts'],
])('nothing is said when the person %s during a turn', async ([, script]) => {
  const { box, join } = project();
  box.write('notes.md', NOTES);
  box.write('src/b.ts', 'one\ntwo\nby hand\n');
  const agent = await join('main');
  await agent.edit('src/a.ts', 'one', 'export const retries = 3;');
  await box.sh(script);
  expect(await noticeAtEnd(agent)).toBeUndefined();
});

test('nothing is said of a deletion between turns, or of a file that is back', async () => {
  const { box, join } = project();
  for (const name of ['notes.md', 'todo.md']) box.write(name, NOTES + name);
  const agent = await join('main');
  await agent.event('Stop');
  await box.sh('rm notes.md');
  await agent.event('UserPromptSubmit', { prompt: 'Go on' });
  await box.sh('rm todo.md');
  await agent.bash('sh -c true');
  box.write('todo.md', `${NOTES}todo.md`);
  expect(await noticeAtEnd(agent)).toBeUndefined();
});

test('a session that is archived during a turn is no loss', async () => {
  const { box, join } = project();
  const id = await box.start();
  const [writer, other] = [await join('writer'), await join('other')];
  await writer.write(`sessions/${id}/artifacts/docs/plan.md`, NOTES);
  await box.cli(['closeout', '--archive', id]);
  expect(box.exists(`sessions/${id}`)).toBe(false);
  expect(await noticeAtEnd(other)).toBeUndefined();
});
