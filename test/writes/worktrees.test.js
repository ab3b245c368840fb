import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

async function repository(config = {}) {
  const box = scratch({ git: true, config });
  box.write('src/app.ts', 'app');
  box.git('add', '.');
  box.git('commit', '--quiet', '--message=Project');
  const id = await box.start();
  const addTree = (place) => {
    box.git('worktree', 'add', '--quiet', box.path(place));
    return box.path(place);
  };
  const activeIn = async (cwd) => (await box.cli(['status', '--json'], { cwd })).json.active?.session_id;
  return { box, id, addTree, activeIn };
}

test('worktrees share the session of the main checkout', async () => {
  const { box, id, addTree, activeIn } = await repository();
  const tree = addTree('../tree');
  expect(await activeIn(`${tree}/src`)).toBe(id);
  expect((await box.cli(['start', 'other'], { cwd: tree })).code).toBe(1);
  expect(fs.existsSync(`${tree}/sessions`)).toBe(false);
});

test('with "separate" each has its own, but a subagent\'s worktree still inherits', async () => {
  const { box, id, addTree, activeIn } = await repository({ worktrees: 'separate' });
  const tree = addTree('../tree');
  expect((await box.cli(['start', 'own'], { cwd: tree })).code).toBe(0);
  expect(await activeIn(tree)).toMatch(/-own$/);
  expect(await activeIn(addTree('.claude/worktrees/agent-a1'))).toBe(id);
});

test("a subagent's artifacts outlive its worktree, and project files are edited in place", async () => {
  const { box, id, addTree } = await repository();
  const tree = addTree('.claude/worktrees/agent-a1');
  const agent = claudeAgent(box, { id: 'a1', cwd: tree });
  expect((await agent.event('SubagentStart')).additionalContext).toContain(
    `${tree}/sessions/${id}/artifacts/`,
  );

  const written = [
    await agent.write('sessions/session-rogue/artifacts/code/a.js', 'first'),
    await agent.write('sessions/session-rogue/artifacts/code/a.js', 'rogue'),
    await agent.write(box.path(`sessions/${id}/artifacts/docs/b.md`), 'absolute'),
    await agent.write('src/app.ts', 'edited'),
  ];
  for (const { file } of written) expect(file).toContain(tree);
  box.write(
    `${box.base}/job.sh`,
    `mkdir -p sessions/session-x/artifacts; printf scripted > sessions/session-x/artifacts/c.txt`,
  );
  await agent.bash(`sh ${box.base}/job.sh`);
  await agent.event('SubagentStop');
  await agent.event('SubagentStop');
  expect(box.read(`${tree}/src/app.ts`)).toBe('edited');
  box.git('worktree', 'remove', '--force', tree);

  expect(box.snapshot(`sessions/${id}/artifacts`)).toEqual({
    'code/a.js': 'rogue',
    'docs/b.md': 'absolute',
    'c.txt': 'scripted',
  });
  expect(box.read('src/app.ts')).toBe('app');
  expect(box.events(id, 'wrote').map(({ agent: writer }) => writer)).toEqual(Array(5).fill(agent.id));
});

test("a delivery never replaces another's file", async () => {
  const { box, id, addTree } = await repository();
  box.write(`sessions/${id}/artifacts/a.md`, 'parent');
  await claudeAgent(box, { cwd: addTree('../tree') }).write(`sessions/${id}/artifacts/a.md`, 'worktree');
  expect(box.snapshot(`sessions/${id}/artifacts`)).toEqual({ 'a.md': 'parent', 'a-2.md': 'worktree' });
});

test('a closeout from a worktree first takes in what a script left there', async () => {
  const { box, id, addTree } = await repository();
  const tree = addTree('../tree');
  await claudeAgent(box, { cwd: tree }).event('SessionStart');
  await box.sh(`echo 1 > sessions/${id}/artifacts/notes/result.csv && session-closeout ${id}`, { cwd: tree });
  expect(box.readJson(`.swarm/backups/${id}.json`).artifacts).toEqual(['notes/result.csv']);
});
