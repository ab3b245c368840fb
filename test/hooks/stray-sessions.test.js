import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { handleStraySessions } from '../../src/hooks/stray-sessions.js';
import { listSessionFolders, readSession } from '../../src/sessions/store.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const ROGUE = 'sessions/session-20260101-000000-rogue';

/** Runs a script, which no parser can see into. The pause lets file times tell "before" from "during". */
async function runScript(box, script, agent = claudeAgent(box)) {
  box.write('job.sh', script);
  await pause(30);
  return (await agent.bash('sh job.sh')).after;
}

test('a session that a script makes is folded in, with every file kept, and the agent is told', async () => {
  const box = scratch();
  const id = await box.start();
  box.write(`sessions/${id}/artifacts/code/a.js`, 'first');
  box.write(`sessions/${id}/artifacts/blocker`, 'a file');
  const after = await runScript(
    box,
    `mkdir -p ${ROGUE}/artifacts/code ${ROGUE}/artifacts/blocker; cd ${ROGUE}
     printf second > artifacts/code/a.js; printf inner > artifacts/blocker/b; printf '{"status": "active"}' > metadata.json`,
  );
  expect(box.sessionIds()).toEqual([id]);
  expect(box.snapshot(`sessions/${id}/artifacts`)).toEqual({
    'code/a.js': 'first',
    'code/a-2.js': 'second',
    blocker: 'a file',
    'blocker-2/b': 'inner',
    'notes/from-session-20260101-000000-rogue/metadata.json.original': '{"status": "active"}',
  });
  const moved = box.path(`sessions/${id}/artifacts/code/a-2.js`);
  expect(after.additionalContext).toContain(moved);
  const read = await claudeAgent(box).before('Read', { file_path: box.path(ROGUE, 'artifacts/code/a.js') });
  expect(read.updatedInput.file_path).toBe(moved);
});

test('a copy of the active session is folded in too', async () => {
  const box = scratch();
  const id = await box.start();
  await runScript(box, `cp -a sessions/${id} ${ROGUE}`);
  expect(box.sessionIds()).toEqual([id]);
});

test('a folder from before the call, and one that the guard published during it, are left alone', async () => {
  const box = scratch();
  const first = await box.start('first');
  box.write(`${ROGUE}/artifacts/a.md`, 'by hand');
  const [agent, call] = [claudeAgent(box), { command: 'sh job.sh' }];
  await pause(30);
  await agent.before('Bash', call);
  await box.sh(
    `echo more > ${ROGUE}/b.md; session-closeout ${first}; session-start second; session-closeout second; session-start third`,
  );
  await agent.after('Bash', call);
  expect(box.sessionIds()).toHaveLength(4);
});

test('a session that is half started when a hook looks is not folded into the one that it replaces', async () => {
  const box = scratch();
  await box.start('first');
  await box.cli(['pause']);
  const guard = box.guard();
  const paused = readSession(listSessionFolders(guard.workspace)[0]);
  await pause(30);
  const began = Date.now() - 15;

  const { openSync } = fs;
  const open = vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
    if (/second\/events\.jsonl$/.test(file)) throw Object.assign(new Error('disk fault'), { code: 'EIO' });
    return openSync(file, ...rest);
  });
  await expect(box.start('second')).rejects.toThrow('disk fault');
  open.mockRestore();

  const finishingTurn = { guard, active: paused, agent: { id: 'claude-main' } };
  expect(await handleStraySessions(finishingTurn, { began, command: 'npm test', byGit: false })).toEqual({});
  expect(box.activeIds()).toEqual([expect.stringMatching(/-second$/)]);
});

test.each([
  [
    'a checkout in a script',
    ['git checkout -q -b other', 'git add sessions', 'git commit -qm x', 'git checkout -q main'],
    'sh back.sh',
  ],
  ['a stash pop', ['git stash -q -u -- sessions'], 'git stash pop'],
])('a session that %s brings is only reported', async (_name, setUp, command) => {
  const box = scratch({ git: true });
  box.write(`${ROGUE}/metadata.json`, { status: 'completed' });
  await box.sh(setUp.join(' && '));
  box.write('back.sh', 'git checkout -q other');
  await box.start();
  const { after } = await claudeAgent(box).bash(command);
  expect(box.exists(`${ROGUE}/metadata.json`)).toBe(true);
  expect(after.additionalContext).toContain('git brought 1 session folder');
});

test('a finished session flipped to active is reported, and not put in charge or rewritten', async () => {
  const box = scratch();
  box.write(`${ROGUE}/metadata.json`, { status: 'completed' });
  const id = await box.start();
  const after = await runScript(box, `printf '{"status": "active"}' > ${ROGUE}/metadata.json`);
  expect(after.systemMessage).toContain(`${id} stays in charge`);
  expect(box.read(`${ROGUE}/metadata.json`)).toBe('{"status": "active"}');
  expect((await box.cli(['status', '--json'])).json).toMatchObject({
    active: { session_id: id },
    problems: [{ code: 'several-active' }],
  });
});

test('the active session flipped to completed is reported', async () => {
  const box = scratch();
  const id = await box.start();
  const after = await runScript(box, `sed -i s/active/completed/ sessions/${id}/metadata.json`);
  expect(after.systemMessage).toContain('outside session-guard');
  expect(box.events(id, 'status-changed')).toHaveLength(1);
});

test('what a shell command wrote is recorded, and what it only might have is not', async () => {
  const box = scratch();
  const id = await box.start();
  box.write('old.txt', 'x');
  await pause(30);
  await claudeAgent(box).bash('echo a > new.txt; false && echo b > old.txt');
  expect(box.events(id, 'wrote')).toMatchObject([{ path: 'new.txt' }]);
});

test('a call that overlaps another of the same agent does not hide what the first made', async () => {
  const box = scratch();
  const id = await box.start();
  const agent = claudeAgent(box);
  await agent.before('Bash', { command: 'sh job.sh' });
  box.write(`${ROGUE}/artifacts/a.md`, 'x');
  await pause(30);
  await agent.bash('ls');
  await agent.after('Bash', { command: 'sh job.sh' });
  expect(box.sessionIds()).toEqual([id]);
});

test('a session that appears between calls is reported at the next prompt, and never folded', async () => {
  const box = scratch();
  await box.start();
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  await agent.before('Bash', { command: 'echo declined' });
  box.write(`${ROGUE}/metadata.json`, { status: 'active' });
  await pause(30);
  expect((await agent.event('UserPromptSubmit')).systemMessage).toContain('2 sessions say they are active');
  await agent.bash('ls');
  expect(box.exists(ROGUE)).toBe(true);
});

test('the removal of the active session is reported', async () => {
  const box = scratch();
  const id = await box.start();
  expect((await runScript(box, `rm -r sessions/${id}`)).systemMessage).toContain(`${id} was removed`);
});

test('a write after a cd is recorded, though the host by then reports the new folder', async () => {
  const box = scratch();
  const id = await box.start();
  const input = { command: 'cd sub && echo a > new.txt' };
  await claudeAgent(box).before('Bash', input);
  box.write('sub/new.txt', 'a');
  await claudeAgent(box, { cwd: box.path('sub') }).after('Bash', input);
  expect(box.events(id, 'wrote')).toMatchObject([{ path: 'sub/new.txt' }]);
});
