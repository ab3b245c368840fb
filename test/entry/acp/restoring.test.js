import { expect, test } from 'vitest';
import { closeout } from '../../../src/lifecycle/closeout.js';
import { transcript } from '../../support/acp.js';
import { scratch } from '../../support/scratch.js';
import { blocks, chunk, NOT_FOUND, shown, wire } from './wire.js';

const LOADS = { loadSession: true };
const RESUMES = { sessionCapabilities: { resume: {} } };
const REFUSAL = { error: { code: -32000, message: 'Log in first' } };
const made = (sessionId) => ({ result: { sessionId } });

async function reconnected(able) {
  const box = scratch();
  const first = await wire(box, able);
  await first.turn(await first.open('a'), 'quince');
  await first.close();
  return { box, ...(await wire(box, able)) };
}

test("a fork, and a fork of that, come back with the turns before them and none of their source's later ones", async () => {
  const box = scratch();
  const first = await wire(box);
  await first.turn(await first.open('a'), 'one');
  await first.call('session/fork', { sessionId: 'a' }, made('b'));
  await first.turn('a', 'only in a');
  await first.turn('b', 'two');
  await first.call('session/fork', { sessionId: 'b' }, made('c'));
  await first.turn('b', 'only in b');
  await first.close();
  const { call, turn } = await wire(box);
  expect(shown(await call('session/load', { sessionId: 'c' }, made('x')))).toEqual([
    'one',
    're one',
    'two',
    're two',
  ]);
  const { heard } = await turn('c', 'three');
  expect(heard).toMatch(/\[user\] one.*\[user\] two.*three$/s);
  expect(heard).not.toContain('only in');
  expect(transcript(box).filter((line) => line === 'user: one')).toHaveLength(1);
});

test('a fork at a cursor is not given turns that may lie after it, and is told so', async () => {
  const { box, call, close } = await reconnected(LOADS);
  await call('session/fork', { sessionId: 'a', cursorId: 'k' }, made('b'));
  await close();
  const next = await wire(box);
  expect(shown(await next.call('session/load', { sessionId: 'b' }, made('x')))).toEqual([]);
  expect((await next.turn('b', 'go')).heard).toContain('Forked from an earlier point of acp-a');
});

test('a fork made straight after a restore gets the earlier turns too', async () => {
  const { call, turn } = await reconnected();
  await call('session/load', { sessionId: 'a' }, made('x'));
  await call('session/fork', { sessionId: 'a' }, made('b'));
  for (const id of ['b', 'a']) expect((await turn(id, 'go')).heard).toContain('[user] quince');
});

test('the earlier turns are given again after a prompt that failed, and then no more', async () => {
  const { call, turn } = await reconnected();
  await call('session/load', { sessionId: 'a' }, made('x'));
  await turn('a', 'first', REFUSAL);
  expect((await turn('a', 'second')).heard).toContain('[user] quince');
  expect((await turn('a', 'third')).heard).toBe('third');
});

test('word of another session outlasts a failed prompt, and reaches a conversation that begins later', async () => {
  const box = scratch();
  await box.start('first');
  const { open, turn } = await wire(box);
  await open('a');
  await closeout(box.guard(), { id: 'first' });
  const second = await box.start('second');
  await turn('a', 'one', REFUSAL);
  expect((await turn('a', 'two')).heard).toContain(second);
  expect((await turn('a', 'three')).heard).toBe('three');
  expect((await turn(await open('b'), 'go')).heard).toContain(second);
});

test('word of a redirected file outlasts a failed prompt', async () => {
  const box = scratch();
  const session = await box.start();
  const { open, turn, agent, client } = await wire(box);
  agent.request('fs/write_text_file', {
    sessionId: await open('a'),
    path: box.path('FINDINGS.md'),
    content: 'x',
  });
  const { id, params } = await client.next();
  box.write(params.path, 'x');
  client.send({ id, result: {} });
  await agent.answer();
  await turn('a', 'one', REFUSAL);
  expect((await turn('a', 'two')).heard).toContain(`${session}/artifacts`);
});

test.each(['before', 'after'])(
  'an agent that replays on a resume, %s its answer, is not shown twice',
  async (when) => {
    const { box, call, agent, client, turn } = await reconnected(RESUMES);
    const replay = () => {
      agent.update('a', chunk('user_message', 'quince'));
      agent.update('a', chunk('agent_message', 're quince'));
    };
    const loaded = await call('session/load', { sessionId: 'a' }, () => {
      if (when === 'before') replay();
      return { result: {} };
    });
    if (when === 'after') replay();
    agent.update('a', { sessionUpdate: 'current_mode_update' });
    expect(shown(loaded)).toEqual(['quince', 're quince']);
    expect((await client.next()).params.update.sessionUpdate).toBe('current_mode_update');
    expect(shown(await turn('a', 'next'))).toEqual(['re next']);
    expect(transcript(box)).toHaveLength(4);
  },
);

test("with no journal, an agent's replay on a resume is all that there is, and is shown", async () => {
  const { call, agent } = await wire(scratch(), RESUMES);
  const loaded = await call('session/load', { sessionId: 'a' }, () => {
    agent.update('a', chunk('user_message', 'quince'));
    return { result: {} };
  });
  expect(shown(loaded)).toEqual(['quince']);
});

test("after a restore, a load shows the turns as they were said, and not the agent's copy of the recap", async () => {
  const { box, call, turn, close } = await reconnected(LOADS);
  await call('session/load', { sessionId: 'a' }, { error: NOT_FOUND }, made('x'));
  expect(shown(await call('session/load', { sessionId: 'a' }, made('y')))).toEqual(['quince', 're quince']);
  const { heard } = await turn('a', 'medlar');
  await close();
  const next = await wire(box, LOADS);
  const loaded = await next.call('session/load', { sessionId: 'a' }, ({ sessionId }) => {
    next.agent.update(sessionId, chunk('user_message', heard));
    return { result: {} };
  });
  expect(loaded.asked[0].params.sessionId).toBe('y');
  expect(shown(loaded)).toEqual(['quince', 're quince', 'medlar', 're medlar']);
});

test("a compaction's summary is recorded once, whether it comes whole, in chunks or both", async () => {
  const box = scratch();
  const { open, agent, close } = await wire(box);
  await open('a');
  const whole = (compactionId, summary) =>
    agent.update('a', { sessionUpdate: 'compaction_update', compactionId, summary });
  for (const summary of [undefined, blocks('first'), blocks('first'), null]) whole('1', summary);
  for (const text of ['sec', 'ond'])
    agent.update('a', { ...chunk('compaction_summary', text), compactionId: '2' });
  whole('2', blocks('sec', 'ond'));
  whole('2', blocks('corrected'));
  await close();
  expect(transcript(box)).toEqual(['note: first', 'note: second', 'note: corrected']);
});
