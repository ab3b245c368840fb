import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BufferedJournal } from '../../../src/entry/acp/buffered-journal.js';
import { connect, eventually, recorded, transcript } from '../../support/acp.js';
import { scratch } from '../../support/scratch.js';

test('a turn is recorded in order, once, by the time the client hears that it ended', async () => {
  const box = scratch();
  const session = await box.start();
  const client = await connect(box, { flags: ['--echo'] });
  const id = await client.open();
  await client.ask(id, 'work');
  expect(transcript(box)).toEqual([
    'user: work',
    'thought: I should look',
    'assistant: Looking.',
    'tool-call: List files\n{"dir":"."}',
    'tool-result: a.txt',
    'assistant: One file.',
  ]);
  expect(recorded(box)[0]).toMatchObject({ conversation: `acp-${id}`, session, agent: 'test-agent' });
  expect(await client.close()).toMatchObject({ code: 0, stderr: '' });
  expect(box.events(session).map(({ type }) => type)).toEqual([
    'started',
    'joined',
    'history-created',
    'history-saved',
    'left',
  ]);
});

test('a reader sees output in mid-turn, and a cancelled turn ends in good order', async () => {
  const box = scratch();
  const client = await connect(box);
  const sessionId = await client.open();
  const turn = client.prompt(sessionId, 'hold one two');
  await eventually(() => expect(transcript(box).at(-1)).toBe('assistant (open): onetwo'));
  client.send({ method: 'session/cancel', params: { sessionId } });
  expect((await turn).result.stopReason).toBe('cancelled');
  expect(transcript(box).at(-1)).toBe('assistant: onetwo');
});

test('a crash of the agent keeps its last words, marked interrupted', async () => {
  const box = scratch();
  const client = await connect(box);
  expect((await client.prompt(await client.open(), 'crash')).gone.code).toBe(3);
  expect(transcript(box)).toEqual(['user: crash', 'assistant (interrupted): last words']);
});

test('a SIGKILL of the proxy keeps the output too, and the next process is told of it', async () => {
  const box = scratch();
  const first = await connect(box);
  const id = await first.open();
  first.prompt(id, 'hold half');
  await eventually(() => expect(transcript(box).at(-1)).toBe('assistant (open): half'));
  first.child.kill('SIGKILL');
  await first.done;
  const second = await connect(box);
  await second.load(id);
  expect(await second.ask(id, 'recall')).toContain('[assistant, interrupted] half');
});

test('it runs with no session, and follows the sessions that come and go', async () => {
  const box = scratch();
  const client = await connect(box, { env: { ACTIVE_SESSION_ID: 'session-stale' } });
  const id = await client.open();
  const echo = 'run printf %s "$ACTIVE_SESSION_ID"';
  expect(await client.ask(id, 'env ACTIVE_SESSION_ID')).toBe('ACTIVE_SESSION_ID=unset');
  const first = await box.start('first');
  expect(await client.ask(id, echo)).toBe(`output: ${first}`);
  await box.cli(['closeout', first]);
  const second = await box.start('second');
  expect(await client.ask(id, echo)).toBe(`output: ${second}`);
  expect(recorded(box).map(({ session }) => session)).toEqual([null, null, first, first, second, second]);
  expect(await client.ask(id, 'recall')).toContain(`${second}/artifacts`);
  expect((await client.close()).stderr).toContain('turns are kept unfiled');
});

test.each([
  ['"history": false', { history: false }, []],
  ['--no-record', {}, ['--no-record']],
])('with %s nothing is recorded, and no load is promised', async (_, config, proxy) => {
  const box = scratch({ config });
  await box.start();
  const client = await connect(box, { proxy });
  expect(client.hello.result.agentCapabilities.loadSession).toBe(false);
  expect(await client.ask(await client.open(), 'private words')).toBe('You said: private words');
  await client.close();
  expect(JSON.stringify(box.snapshot())).not.toMatch(/private words|acp-/);
});

test('a journal that cannot be written is loud, spoils no turn, and catches up', async () => {
  const box = scratch();
  const obstacle = box.write(`sessions/${await box.start()}/history`, 'a file where the folder should be');
  const client = await connect(box);
  const id = await client.open();
  expect(await client.ask(id, 'one')).toBe('You said: one');
  await eventually(() => expect(client.output()).toContain('NOT BEING SAVED'));
  fs.rmSync(obstacle);
  await client.ask(id, 'two');
  expect(transcript(box)).toEqual([
    'user: one',
    'assistant: You said: one',
    'user: two',
    'assistant: You said: two',
  ]);
  expect((await client.close()).stderr).toContain('nothing was lost');
});

test('on a disk that stays full, what is held is bounded and the loss is counted', () => {
  const box = scratch();
  const warnings = [];
  const bufferedJournal = new BufferedJournal(
    box.guard({ onNotice: ({ message }) => warnings.push(message) }),
    {
      conversation: 'c',
      source: 'acp',
    },
  );
  const say = (text) => bufferedJournal.add({ do: 'append', message: { role: 'user', text } });
  say('before');
  const full = vi.spyOn(fs, 'writeFileSync').mockImplementation(() => {
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  });
  onTestFinished(() => full.mockRestore());
  for (let count = 0; count < 20; count++) say('x'.repeat(1024 * 1024));
  bufferedJournal.close();
  expect(warnings).toEqual([
    expect.stringMatching(/NOT BEING SAVED.*ENOSPC/),
    expect.stringMatching(/NOT SAVED: 20 pieces/),
  ]);
  expect(transcript(box)).toEqual(['user: before']);
  full.mockRestore();
  bufferedJournal.close();
  expect(warnings.at(-1)).toContain('4 pieces of it could not be held');
});
