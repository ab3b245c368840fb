import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { LiveJournal } from '../../src/history/journal/live.js';
import { closeout, doctor, history, recall, restore, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';
import { claudeRecords, reply, user } from '../support/spoken.js';
import { filesHolding, KEY, leakedWorkspace, texts } from './leaked.js';

const STARS = '*'.repeat(KEY.length);

describe('a text', () => {
  test('is in no byte that the guard keeps, and all else stays', async () => {
    const { box, guard, id } = await leakedWorkspace();
    await recall(guard, 'deploy');
    const before = texts(guard);
    expect(filesHolding(box, KEY).join()).toMatch(/\.tar.*captains-log.*history.*metadata.*summary/);

    const report = await history.forget(guard, { text: KEY });
    expect(report).toMatchObject({ messages: 3, conversations: ['chat', 'streamed'], dryRun: false });
    expect(JSON.stringify(report)).not.toContain(KEY);
    expect(filesHolding(box, KEY)).toEqual([`sessions/${id}/artifacts/notes/keys.md`]);
    expect(report.remaining.files).toEqual([box.path(`sessions/${id}/artifacts/notes/keys.md`)]);
    expect(texts(guard)).toEqual(before.map((text) => text.replaceAll(KEY, STARS)));
    expect((await doctor(guard)).filter(({ code }) => /backup|history/.test(code))).toEqual([]);

    fs.rmSync(box.path(`sessions/${id}`), { recursive: true });
    await restore(guard, id);
    expect(box.read(`sessions/${id}/artifacts/notes/keys.md`)).toBe(`staging: ${STARS}\n`);
    expect(fs.readlinkSync(box.path(`sessions/${id}/artifacts/notes/link`))).toBe('keys.md');
    expect(filesHolding(box, KEY)).toEqual([]);
  });

  test.each(['pa"ss\\wörd 😀 two', 'first line\nsecond line', 'assistant', 'snake_case_*_key'])(
    '%j goes from speech, from a tool call and from the log, and the journal stays whole',
    async (text) => {
      const box = scratch();
      const guard = box.guard();
      await start(guard, 'work');
      history.append(guard, 'chat', [
        { role: 'assistant', text: `é ${text}!` },
        { role: 'assistant', kind: 'tool-call', text: JSON.stringify({ command: text }) },
      ]);
      await closeout(guard, { summary: text });
      await history.forget(guard, { text });
      const { messages, damage } = history.load(guard, 'chat');
      expect(damage).toEqual([]);
      expect(messages.map((message) => [message.role, message.text.replace(/\*+/, '*')])).toEqual([
        ['assistant', 'é *!'],
        ['assistant', '{"command":"*"}'],
      ]);
      if (text !== 'assistant') expect(filesHolding(box, text.slice(0, 5))).toEqual([]);
    },
  );

  test('stays gone after another import, with state/ and the journal lost, and in what is said later', async () => {
    const box = scratch({ git: true });
    const records = claudeRecords('abc', user(`use ${KEY}`), reply('Done.'));
    const transcript = box.write(
      '../abc.jsonl',
      records.map((record) => `${JSON.stringify(record)}\n`).join(''),
    );
    history.import(box.guard(), [transcript]);
    const { remaining } = await history.forget(box.guard(), { text: KEY });
    expect(remaining.transcripts).toEqual([transcript]);

    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    fs.rmSync(box.path('sessions/.unfiled/claude-abc.jsonl'));
    history.import(box.guard(), [transcript]);
    history.replace(box.guard(), 'later', [{ role: 'user', text: `${KEY} again` }]);
    const live = new LiveJournal(box.guard(), { conversation: 'live', source: 'acp' });
    live.append({ role: 'user', text: KEY });
    live.close();
    await claudeAgent(box).event('UserPromptSubmit', { prompt: `try ${KEY}` });
    // Two conversations can begin in the same millisecond, and then have no order.
    expect(texts(box.guard()).sort()).toEqual([STARS, `${STARS} again`, 'Done.', `use ${STARS}`]);
    expect(filesHolding(box, KEY)).toEqual([]);
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test('goes from the prompts of the change record, and its versions of files are deleted', async () => {
    const box = scratch({ git: true, config: {} });
    const agent = claudeAgent(box);
    await agent.event('UserPromptSubmit', { prompt: `put ${KEY} in the settings` });
    await agent.write('settings.ini', `key=${KEY}\n`);
    await agent.write('settings.ini', 'key=\n');
    const report = await history.forget(box.guard(), { text: KEY });
    expect(report).toMatchObject({
      prompts: 1,
      versions: ['settings.ini'],
      remaining: { files: [] },
    });
    expect(filesHolding(box, KEY)).toEqual([]);
  });

  test('a marker that a repository committed blanks nothing in its clones', async () => {
    const box = scratch({ git: true });
    await history.forget(box.guard(), { text: KEY });
    box.git('add', '--force', 'sessions/.unfiled/forgotten');
    const [marker] = fs.readdirSync(box.path('sessions/.unfiled/forgotten'));
    fs.chmodSync(box.path('sessions/.unfiled/forgotten', marker), 0o644);
    history.append(box.guard(), 'chat', { role: 'user', text: KEY });
    expect(texts(box.guard())).toEqual([KEY]);
  });

  test('a marker of format 1 still recognises its text', () => {
    const box = scratch();
    const marker = fs.readFileSync(path.join(import.meta.dirname, '../fixtures/forgotten-1.json'));
    box.write('sessions/.unfiled/forgotten/marker.json', marker);
    history.append(box.guard(), 'chat', { role: 'user', text: `a ${KEY} b` });
    expect(texts(box.guard())).toEqual([`a ${STARS} b`]);
  });
});

test("a conversation goes with its subagents', from backups too, and only later turns are recorded again", async () => {
  const box = scratch();
  const guard = box.guard();
  await start(guard, 'work');
  const said = [{ id: '1', at: new Date().toISOString(), role: 'user', text: 'a private matter' }];
  history.append(guard, 'private-chat', said);
  history.append(guard, { conversation: 'helper', parent: 'private-chat' }, said);
  history.append(guard, 'other', { role: 'user', text: 'keep this' });
  await closeout(guard);

  const report = await history.forget(guard, { conversation: 'priv' });
  expect(report).toMatchObject({ messages: 2, conversations: ['helper', 'private-chat'] });
  expect(filesHolding(box, 'a private matter')).toEqual([]);
  expect((await doctor(guard)).filter(({ code }) => /backup/.test(code))).toEqual([]);
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  history.append(box.guard(), 'private-chat', [...said, { role: 'user', text: 'said afterwards' }]);
  expect(texts(box.guard())).toEqual(['keep this', 'said afterwards']);
  await expect(history.forget(guard, { conversation: 'nobody' })).rejects.toMatchObject({
    code: 'not-found',
  });
});

test('the command shows counts first, needs --yes from a script, and is never an agent’s', async () => {
  const { box, guard } = await leakedWorkspace();
  const before = box.snapshot('sessions');
  const forget = (args, options) => box.cli(['history', 'forget', ...args], options);
  expect(await forget([KEY])).toMatchObject({ code: 2, stderr: expect.stringMatching(/3 messages.*--yes/s) });
  expect((await forget([KEY, '--dry-run', '--json'])).json).toMatchObject({
    ok: true,
    messages: 3,
    dryRun: true,
  });
  expect((await forget([KEY, '--yes'], { env: { CLAUDECODE: '1' } })).code).toBe(1);
  expect((await claudeAgent(box).bash(`session-guard history forget --yes ${KEY}`)).refused).toContain(
    'may not',
  );
  await expect(history.forget(guard, { text: ' short  ' })).rejects.toThrow('at least 8');
  await expect(history.forget(guard, { text: KEY }, { approve: () => false })).rejects.toThrow('Cancelled');
  expect(box.snapshot('sessions')).toEqual(before);

  const done = await forget(['-', '--yes'], { input: `\ufeff${KEY}\r\n` });
  expect(done).toMatchObject({ code: 0, stdout: expect.stringContaining('Forgot it in: 3 messages') });
  expect(done.stdout).not.toContain(KEY);
});
