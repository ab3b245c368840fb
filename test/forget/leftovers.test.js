import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { claim, closeout, history, listClaims, recall, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';
import { claudeRecords, reply, user } from '../support/spoken.js';
import { filesHolding, KEY, leakedWorkspace } from './leaked.js';

test('a note that still holds the text does not bring it back into the index, or into an answer', async () => {
  const { box, guard, id } = await leakedWorkspace();
  await history.forget(guard, { text: KEY });
  const { hits } = await recall(guard, 'staging');
  expect(hits.map(({ excerpt }) => excerpt)).toEqual([`staging: ${'*'.repeat(KEY.length)}`]);
  expect(filesHolding(box, KEY)).toEqual([`sessions/${id}/artifacts/notes/keys.md`]);
});

test('a to-do that still holds the text does not bring it into a later summary', async () => {
  const box = scratch();
  const id = await box.start();
  box.write(`sessions/${id}/artifacts/notes/plan.md`, `- [ ] replace ${KEY}\n`);
  await history.forget(box.guard(), { text: KEY });
  await closeout(box.guard(), { summary: `Replaced ${KEY}.` });
  expect(filesHolding(box, KEY).filter((name) => !name.endsWith('.tar'))).toEqual([
    `sessions/${id}/artifacts/notes/plan.md`,
  ]);
});

test("the guard's copies and records kept by hand are cleaned, and every other holder is listed", async () => {
  const box = scratch();
  const folder = 'sessions/session-20250101-090000-old';
  const metadata = { status: 'completed', notes: [{ said: KEY }] };
  box.write(`${folder}/metadata.json`, metadata);
  box.write('sessions/session-20250102-090000-torn/metadata.json', `{"status":"completed","topic":"${KEY}`);
  box.write('.swarm/backups/old.json', { sessionId: 'old', metadata, decisions: [KEY] });
  const copies = ['metadata-2.json.original', 'session-summary.md.from-backup'];
  for (const name of [...copies, 'artifacts/notes/from-session-1/session-summary.md'])
    box.write(`${folder}/${name}`, KEY);
  const theirs = ['sessions/README.md', `${folder}/session-summary.md.bak`];
  for (const name of [...theirs, '.swarm/backups/lost.tar']) box.write(name, KEY);

  const { remaining } = await history.forget(box.guard(), { text: KEY });
  expect(filesHolding(box, KEY)).toEqual(['.swarm/backups/lost.tar', ...theirs]);
  expect(remaining.files.sort()).toEqual(theirs.map((name) => box.path(name)));
  expect(remaining.unreadable).toEqual([expect.stringContaining('lost.tar')]);
  expect(box.readJson(`${folder}/metadata.json`).status).toBe('completed');
});

test("a word of a session's id ends no claim, and the id is listed", async () => {
  const box = scratch();
  const { id } = (await start(box.guard(), 'Northwind migration')).session;
  await claim(box.guard(), ['src/**'], { reason: 'for northwind' });
  const { remaining } = await history.forget(box.guard(), { text: 'northwind' });
  expect(await listClaims(box.guard())).toMatchObject([{ session: id, reason: 'for *********' }]);
  expect(box.events(id, 'started')).toMatchObject([{ session: id }]);
  expect(remaining.sessionIds).toEqual([id]);
});

test("a conversation's prompts go from the change record where its agent has a name of its own", async () => {
  const box = scratch({ git: true, config: {} });
  for (const [conversation, prompt] of [
    ['one', 'a private matter'],
    ['two', 'keep this'],
  ]) {
    const agent = claudeAgent(box, { conversation, env: { SESSION_GUARD_AGENT: 'reviewer' } });
    await agent.event('UserPromptSubmit', { prompt });
    const lines = claudeRecords(conversation, user(prompt), reply('Done.')).map((one) => JSON.stringify(one));
    box.write(`${box.home}/.claude/projects/ws/${conversation}.jsonl`, `${lines.join('\n')}\n`);
    await agent.event('Stop');
  }
  expect(await history.forget(box.guard(), { conversation: 'claude-one' })).toMatchObject({ prompts: 1 });
  expect(filesHolding(box, 'a private matter')).toEqual([]);
});

test.each([1, 2])('a conversation is all gone after a kill at journal %i and a second run', async (last) => {
  const box = scratch();
  const said = { role: 'user', text: 'a private matter' };
  history.append(box.guard(), 'private-chat', said);
  history.append(box.guard(), { conversation: 'worker', parent: 'private-chat' }, said);
  await recall(box.guard(), 'matter');
  let removed = 0;
  const spies = ['unlinkSync', 'rmSync'].map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((file, options) => {
      real(file, options);
      if (String(file).endsWith('.jsonl') && ++removed === last) throw new Error('killed');
    });
  });
  await expect(history.forget(box.guard(), { conversation: 'priv' })).rejects.toThrow('killed');
  for (const spy of spies) spy.mockRestore();
  await history.forget(box.guard(), { conversation: 'priv' }).catch(() => {});
  expect(filesHolding(box, 'a private matter')).toEqual([]);
});

test('a binary artifact is taken out of its backup and named, and names lose the text too', async () => {
  const box = scratch({ git: true, config: {} });
  const id = await box.start();
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  box.write('.gitignore', '*.db\n');
  box.write(`${KEY}.db`, 'rows');
  await agent.write(`${KEY}.txt`);
  await agent.bash('rm *.txt *.db');
  const notes = `sessions/${id}/artifacts/notes`;
  const stored = Buffer.concat([Buffer.from('PK\x03\x04\0\0'), Buffer.from(KEY)]);
  for (const [name, content] of [
    ['keys.zip', stored],
    [`${KEY}.md`, 'Rotate it\n'],
  ])
    box.write(`${notes}/${name}`, content);
  await closeout(box.guard(), { id });

  const report = await history.forget(box.guard(), { text: KEY });
  expect(report.removedFromBackups).toEqual([expect.stringMatching(/\.json: artifacts\/notes\/keys\.zip$/)]);
  expect(report.remaining.files).toEqual([box.path(notes, `${KEY}.md`), box.path(notes, 'keys.zip')]);
  expect(report.versions).toEqual(
    expect.arrayContaining(['db', 'txt'].map((end) => `${'*'.repeat(KEY.length)}.${end}`)),
  );
  expect(filesHolding(box, KEY).filter((name) => /^\.swarm|\/log\//.test(name))).toEqual([]);
  const { files } = box.readJson(report.backups[0]);
  expect(files.map(({ path }) => path).filter((name) => name.startsWith('artifacts/'))).toEqual([
    `artifacts/notes/${'_'.repeat(KEY.length)}.md`,
  ]);
  expect((await box.cli(['doctor'])).stdout).not.toContain('backup');
});
