import { expect, test } from 'vitest';
import { recorded } from '../../support/acp.js';
import { scratch } from '../../support/scratch.js';
import { blocks, chunk, NOT_FOUND, shown, wire } from './wire.js';

const LOADS = { loadSession: true };
const made = (sessionId) => ({ result: { sessionId } });
const texts = (box, id) =>
  recorded(box).flatMap(({ conversation, text }) => (conversation === `acp-${id}` ? text : []));

/** `s1` has had a turn in an earlier process. */
async function reconnected(able) {
  const box = scratch();
  const first = await wire(box, able);
  await first.turn(await first.open('s1'), 'old');
  await first.close();
  return { box, ...(await wire(box, able)) };
}

/** The client's `s1` is the agent's `s2`, and the agent's `s1` is the client's `fresh`. */
async function crossed(able) {
  const link = await reconnected(able);
  const fresh = await link.open('s1');
  await link.call('session/load', { sessionId: 's1' }, made('s2'));
  return { ...link, fresh };
}

test.each([
  ['no memory', {}],
  ['a memory that it lost', LOADS],
])(
  'an agent with %s that counts from 1 has each reply delivered and recorded as its own',
  async (_, able) => {
    const { box, turn, fresh } = await crossed(able);
    expect(await turn(fresh, 'new')).toMatchObject({
      agentId: 's1',
      heard: 'new',
      before: [{ sessionId: fresh }],
    });
    expect(await turn('s1', 'more')).toMatchObject({ agentId: 's2', before: [{ sessionId: 's1' }] });
    expect(texts(box, fresh)).toEqual(['new', 're new']);
    expect(texts(box, 's1')).toEqual(['old', 're old', 'more', 're more']);
  },
);

test('the next process asks an agent with a memory for the right one of the two', async () => {
  const { box, open, turn, close } = await reconnected(LOADS);
  const fresh = await open('s1');
  await turn(fresh, 'new');
  await close();
  const { call } = await wire(box, LOADS);
  const old = await call('session/load', { sessionId: 's1' }, made('s2'));
  expect([old.asked[0].method, shown(old)]).toEqual(['session/new', ['old', 're old']]);
  const { asked } = await call('session/load', { sessionId: fresh }, { result: {} });
  expect(asked).toMatchObject([{ method: 'session/load', params: { sessionId: 's1' } }]);
});

test("every request of the client's reaches the agent under its id, and an id in the answer comes back", async () => {
  const { call, client, agent, fresh } = await crossed();
  const verbs = 'close delete archive unarchive status options set_title set_mode set_config_option'.split(
    ' ',
  );
  for (const method of [...verbs.map((verb) => `session/${verb}`), 'mcp/message', '_vendor/thing']) {
    for (const [sessionId, agentId] of [
      ['s1', 's2'],
      [fresh, 's1'],
    ]) {
      const { asked, result } = await call(method, { sessionId }, made(agentId));
      expect([asked[0].params.sessionId, result.sessionId]).toEqual([agentId, sessionId]);
    }
  }
  client.send({ method: 'session/cancel', params: { sessionId: 's1' } });
  expect((await agent.next()).params.sessionId).toBe('s2');
});

test("every call of the agent's reaches the client under its id, wherever in it an id stands", async () => {
  const { box, client, agent, fresh } = await crossed();
  const verbs = ['create', 'output', 'wait_for_exit', 'kill', 'release'].map((verb) => `terminal/${verb}`);
  for (const method of [
    ...verbs,
    'fs/read_text_file',
    'elicitation/create',
    'mcp/message',
    '_vendor/thing',
  ]) {
    agent.request(method, { sessionId: 's2', command: 'true', path: box.path('a') });
    expect(await client.next()).toMatchObject({ method, params: { sessionId: 's1' } });
  }
  const pointing = (sessionId) => ({
    toolCallId: 'c',
    content: [{ type: 'diff' }, { type: 'session', sessionId }],
  });
  agent.request('session/request_permission', { sessionId: 's2', toolCall: pointing('s1') });
  expect((await client.next()).params).toEqual({ sessionId: 's1', toolCall: pointing(fresh) });
  agent.update('s2', { sessionUpdate: 'tool_call', ...pointing('s1') });
  expect((await client.next()).params.update).toMatchObject(pointing(fresh));
  agent.update('s2', { sessionUpdate: 'session_message', senderSessionId: 's1', recipientSessionId: 's2' });
  expect((await client.next()).params.update).toMatchObject({
    senderSessionId: fresh,
    recipientSessionId: 's1',
  });
});

test('a line nested too deeply to edit still travels under the right id', async () => {
  const { client, agent } = await crossed();
  const deep = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;
  agent.write(`{"method":"session/update","params":{"sessionId":"s2","_meta":${deep}}}`);
  expect((await client.next()).params.sessionId).toBe('s1');
});

test("an old id that was not loaded never reaches the agent's conversation of that name", async () => {
  const { box, open, call, client, turn } = await reconnected();
  const fresh = await open('s1');
  client.send({ method: 'session/cancel', params: { sessionId: 's1' } });
  for (const method of ['session/prompt', 'session/delete', 'session/fork'])
    expect((await call(method, { sessionId: 's1', prompt: blocks('lost') })).error.code).toBe(-32002);
  expect((await turn(fresh, 'new')).heard).toBe('new');
  expect(texts(box, 's1')).toEqual(['old', 're old']);
});

test('a subagent that is given a used id gets its own', async () => {
  const { box, open, agent, client, call, close } = await reconnected();
  agent.update(await open('main'), { sessionUpdate: 'subagent_update', sessionId: 's1' });
  const child = (await client.next()).params.update.sessionId;
  agent.update('s1', chunk('agent_message', 'found'));
  expect((await client.next()).params.sessionId).toBe(child);
  expect((await call('session/close', { sessionId: child }, { result: {} })).asked[0].params.sessionId).toBe(
    's1',
  );
  await close();
  expect([texts(box, child), texts(box, 's1')]).toEqual([['found'], ['old', 're old']]);
});

test('what an agent says before it has given the id arrives under the id that the client gets', async () => {
  const { agent, call } = await reconnected();
  const early = (sessionId) => () => {
    agent.update(sessionId, { sessionUpdate: 'available_commands_update' });
    return made(sessionId);
  };
  const taken = await call('session/new', {}, early('s1'));
  expect(taken.result.sessionId).not.toBe('s1');
  expect(taken.before).toMatchObject([taken.result]);
  expect(await call('session/new', {}, early('s2'))).toMatchObject({
    ...made('s2'),
    before: [{ sessionId: 's2' }],
  });
  const loaded = await call('session/load', { sessionId: 's1' }, early('s3'));
  expect(loaded.before.map(({ sessionId }) => sessionId)).toEqual(['s1', 's1', 's1']);
});

test('it does so too while a load and a new conversation overlap, and are answered out of order', async () => {
  const { agent, client } = await reconnected();
  client.request('session/load', { sessionId: 's1' });
  client.request('session/new', {});
  const [load, begin] = [await agent.next(), await agent.next()];
  for (const id of ['s1', 's2'])
    agent.update(id, { sessionUpdate: 'current_mode_update', currentModeId: id });
  agent.send({ id: begin.id, ...made('s1') });
  agent.send({ id: load.id, ...made('s2') });
  const [begun, loaded] = [await client.answer(), await client.answer()];
  expect([...begun.before, ...loaded.before].slice(0, 2)).toMatchObject([
    { ...begun.result, update: { currentModeId: 's1' } },
    { sessionId: 's1', update: { currentModeId: 's2' } },
  ]);
});

test("a list has each conversation once, under the client's id, in this process and the next", async () => {
  const { box, call, turn, close } = await reconnected(LOADS);
  await call('session/load', { sessionId: 's1' }, { error: NOT_FOUND }, made('again'));
  const sessions = ['s1', 'again', 'other'].map((sessionId) => ({ sessionId, title: sessionId }));
  const listed = [
    { sessionId: 's1', title: 'again' },
    { sessionId: 'other', title: 'other' },
  ];
  expect((await call('session/list', {}, { result: { sessions } })).result.sessions).toEqual(listed);
  await turn('s1', 'more');
  await close();
  const next = await wire(box, LOADS);
  expect((await next.call('session/list', {}, { result: { sessions } })).result.sessions).toEqual(listed);
  const { asked } = await next.call('session/delete', { sessionId: 's1' }, { result: {} });
  expect(asked[0].params.sessionId).toBe('again');
});
