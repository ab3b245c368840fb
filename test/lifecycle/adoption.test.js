import fs from 'node:fs';
import { expect, test } from 'vitest';
import { changes, init, report, start, unfiledConversations, uninstall } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { talkingAgent, wordsBySession } from '../support/talking.js';

const sessionsOfChanges = async (box) =>
  Object.fromEntries((await changes(box.guard())).map(({ files, session }) => [files[0].path, session]));

async function unfiledWork() {
  const box = scratch({ git: true, config: {} });
  const [main, sub, other] = [{}, { id: 'sub' }, { conversation: 'other' }].map((who) =>
    talkingAgent(box, who),
  );
  for (const agent of [main, sub, other]) {
    await agent.begins(`ask ${agent.id}`);
    await agent.write(`${agent.id}.js`);
    await agent.ends(`reply ${agent.id}`);
  }
  return { box, main };
}

test('the person is reminded once a conversation that no session is active', async () => {
  const box = scratch({ config: { changes: false } });
  const main = talkingAgent(box);
  expect((await main.begins('one')).systemMessage).toContain('session-start <topic>');
  expect((await main.begins('two')).systemMessage).toBeUndefined();
  expect((await talkingAgent(box, { conversation: 'other' }).begins('one')).systemMessage).toContain(
    'unfiled',
  );
  await box.start();
  expect((await talkingAgent(box, { conversation: 'third' }).begins('one')).systemMessage).toBeUndefined();
});

test.each([
  ['a slash command', (main) => main.typed('session-start', 'topic')],
  ['the agent', (main) => main.bash('session-start topic')],
])("a start by %s adopts that conversation's turns and changes, and no other's", async (_name, starts) => {
  const { box, main } = await unfiledWork();
  expect(unfiledConversations(box.guard())).toEqual([
    { agent: 'claude-main', title: 'ask claude-main' },
    { agent: 'claude-other', title: 'ask claude-other' },
  ]);
  await main.begins('start one');
  await main.says('starting');
  await starts(main);
  await main.ends('started');

  const [id] = box.activeIds();
  expect(wordsBySession(box)).toEqual({
    [id]: [
      'ask claude-main',
      'ask claude-sub',
      'reply claude-main',
      'reply claude-sub',
      'start one',
      'started',
      'starting',
    ],
    unfiled: ['ask claude-other', 'reply claude-other'],
  });
  expect(await sessionsOfChanges(box)).toEqual({
    'claude-main.js': id,
    'claude-sub.js': id,
    'claude-other.js': null,
  });
  expect(fs.statSync(box.path(`sessions/${id}/history`)).mode & 0o777).toBe(0o700);
});

test('the next hook files the changes that a start could not write', async () => {
  const { box, main } = await unfiledWork();
  const unreadable = box.path('.git/session-guard/.changes/log/2020-01-01.jsonl');
  fs.mkdirSync(unreadable);
  const { id } = (await start(box.guard(), 'topic', { adopt: [main.id] })).session;
  fs.rmdirSync(unreadable);
  expect(await sessionsOfChanges(box)).toMatchObject({ 'claude-main.js': null });
  await main.begins('go on');
  expect(await sessionsOfChanges(box)).toMatchObject({ 'claude-main.js': id, 'claude-other.js': null });
});

test('uninstall names the private data that it leaves', async () => {
  const { box, main } = await unfiledWork();
  await init(box.guard(), { hosts: ['claude'] });
  await start(box.guard(), 'topic', { adopt: [main.id] });
  expect(uninstall(box.guard(), { dryRun: true }).privateData.map(({ path }) => path)).toEqual(
    ['sessions/*/history', 'sessions/.unfiled', '.git/session-guard/.changes', '.session-guard/state'].map(
      (name) => box.path(name),
    ),
  );
  const page = report(box.guard(), { changes: true }).path;
  const { stdout } = await box.cli(['uninstall']);
  expect(stdout).toContain(`${box.path('sessions/.unfiled')}/  conversations`);
  expect(stdout).toContain(`${page}  a report`);
});
