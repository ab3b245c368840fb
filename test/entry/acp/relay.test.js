import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect, eventually, recorded, transcript } from '../../support/acp.js';
import { scratch } from '../../support/scratch.js';

const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const update = (sessionId, body) => line({ method: 'session/update', params: { sessionId, update: body } });
const chunk = (speaker, text) => ({ sessionUpdate: `${speaker}_chunk`, content: { type: 'text', text } });
const prompt = (id, sessionId, text) =>
  line({ id, method: 'session/prompt', params: { sessionId, prompt: [{ type: 'text', text }] } });
const hello = (protocolVersion) =>
  line({ id: 0, result: { protocolVersion, agentCapabilities: { loadSession: true } } });

/** Plays `[what the client says, what the agent answers]` in turns. The agent reads one line for each. */
async function play(box, exchanges) {
  const script = exchanges.map(
    ([, answer], index) => `read -r _; cat '${box.write(`../say-${index}`, answer)}'`,
  );
  const running = box.spawn('session-guard', ['acp', '--', 'sh', '-c', script.join('; ')]);
  for (const [said, answer] of exchanges) {
    running.child.stdin.write(said);
    await eventually(() => expect(running.output()).toContain(answer));
  }
  return running.done;
}

test('lines that it has no reason to edit pass byte for byte, both ways', async () => {
  const box = scratch();
  await box.start();
  const odd = Buffer.concat([
    Buffer.from('{ "id" : 9007199254740993, "method":"_x/y", "params":{"n":1.50,"s":"\\u00e9\u2028"}}\r\n'),
    Buffer.from('starting up...\n\n[1,2]\nnull\n{"id":null,"error":{"code":-32700}}\n'),
    Buffer.from(update('s', { sessionUpdate: 'future_kind', _meta: { a: 1 }, extra: true })),
    Buffer.from(update('s', chunk('agent_message', 'x'.repeat(3_000_000)))),
    Buffer.from('{"method":"session/update","params":7}\n{"id":1,"method":"fs/write_text_file"}\n'),
    Buffer.from('{"id":2,"method":"session/prompt","params":{"sessionId":"s","prompt":7}}\n'),
    Buffer.from([0xff, 0xfe, 0x00, 0x0a]),
    Buffer.from('no newline'),
  ]);
  box.write('../in', odd);
  const result = await box.sh('session-guard acp -- tee ../heard < ../in > ../out');
  expect(result).toMatchObject({ code: 0, stdout: '', stderr: '' });
  for (const name of ['../heard', '../out'])
    expect(fs.readFileSync(box.path(name)).equals(odd), name).toBe(true);
});

test("the agent's exit code and stderr pass through, and all its output is delivered first", async () => {
  const box = scratch();
  await box.start();
  const { done } = box.spawn('session-guard', [
    'acp',
    '--',
    'sh',
    '-c',
    'seq 100000; echo oops >&2; exit 42',
  ]);
  const { code, stdout, stderr } = await done;
  expect([code, stdout.split('\n').length, stderr]).toEqual([42, 100_001, 'oops\n']);
});

test('a signal reaches the agent, the turn is kept, and the proxy dies the same way', async () => {
  const box = scratch();
  const client = await connect(box);
  const turn = client.prompt(await client.open(), 'hold half');
  await eventually(() => expect(client.output()).toContain('half'));
  client.child.kill('SIGTERM');
  expect((await turn).gone.signal).toBe('SIGTERM');
  expect(transcript(box)).toEqual(['user: hold half', 'assistant (interrupted): half']);
});

test('it ends with the agent, even if a process left behind holds the pipe', async () => {
  const box = scratch();
  const script = '(while [ -d "$PWD" ]; do sleep 0.2; done) 2>/dev/null & echo bye; exit 5';
  expect(await box.spawn('session-guard', ['acp', '--', 'sh', '-c', script]).done).toMatchObject({
    code: 5,
    stdout: 'bye\n',
  });
});

test('what the agent says after the client has gone is still recorded', async () => {
  const box = scratch();
  const said = box.write('../said', update('s', chunk('agent_message', 'alone')));
  const script = `read -r _; cat '${said}'; cat > /dev/null; cat '${said}'`;
  const { child, done } = box.spawn('session-guard', ['acp', '--', 'sh', '-c', script]);
  child.stdout.destroy();
  child.stdin.write(prompt(1, 's', 'go'));
  await done;
  expect(transcript(box)).toEqual(['user: go', 'assistant (interrupted): alonealone']);
});

test('a program that is not there is named, on stderr', async () => {
  const result = await scratch().cli(['acp', '--', 'no-such-agent']);
  expect(result).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('Cannot run no-such-agent: there is no such program'),
  });
});

test('subagents get journals of their own, and an id is never a path', async () => {
  const box = scratch();
  const session = await box.start();
  const turn = [
    update('../main', { sessionUpdate: 'subagent_update', sessionId: 'kid' }),
    update('kid', chunk('user_message', 'look')),
    update('../main', chunk('agent_message', 'wait')),
    update('kid', chunk('agent_message', 'found')),
    update('../main', chunk('agent_message', 'ing')),
    line({ id: 'p', result: { stopReason: 'end_turn' } }),
  ];
  await play(box, [[prompt('p', '../main', 'go'), turn.join('')]]);
  const said = recorded(box).map(({ conversation, parent, state, text }) => [
    conversation,
    parent,
    state,
    text,
  ]);
  expect(said).toEqual([
    ['acp-../main', undefined, undefined, 'go'],
    ['acp-../main', undefined, undefined, 'waiting'],
    ['acp-kid', 'acp-../main', undefined, 'look'],
    ['acp-kid', 'acp-../main', undefined, 'found'],
  ]);
  const journals = Object.keys(box.snapshot()).filter((file) => /acp.*\.jsonl$/.test(file));
  expect(journals.map((file) => file.replace(/[^/]+$/, ''))).toEqual(
    Array(2).fill(`sessions/${session}/history/`),
  );
});

test('a replay that trails a null answer to the load is not recorded, nor are MCP settings', async () => {
  const box = scratch();
  const params = { sessionId: 's', cwd: box.root, mcpServers: [{ env: [{ name: 'K', value: 'hunter2' }] }] };
  await play(box, [
    [line({ id: 0, method: 'initialize' }), hello(1)],
    [line({ id: 1, method: 'session/new', params }), line({ id: 1, result: { sessionId: 'other' } })],
    [
      line({ id: 2, method: 'session/load', params }),
      line({ id: 2, result: null }) + update('s', chunk('agent_message', 'old')),
    ],
    [prompt(3, 's', 'go'), update('s', chunk('agent_message', 'new')) + line({ id: 3, result: {} })],
  ]);
  expect(transcript(box)).toEqual(['user: go', 'assistant: new']);
  expect(JSON.stringify(box.snapshot())).not.toContain('hunter2');
});

test('under another protocol version it edits nothing, records raw and says so', async () => {
  const box = scratch();
  const greeting = line({ id: 0, result: { protocolVersion: 2 } });
  const reply = update('s', { sessionUpdate: 'state_update' });
  const { stdout, stderr } = await play(box, [
    [line({ id: 0, method: 'initialize' }), greeting],
    [prompt(1, 's', 'go'), reply],
  ]);
  expect(stdout).toBe(greeting + reply);
  expect(stderr).toContain('ACP version 2');
  expect(recorded(box).map(({ text }) => `${text}\n`)).toEqual([prompt(1, 's', 'go'), reply]);
});
