import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { saveSharingAnswer } from '../../../src/history/sharing.js';
import { project } from '../../changes/engine.js';
import { agent, user, withHistory } from '../../recall/support.js';

const KEY = `ghp_${'Zq7x'.repeat(9)}`;

async function connect(box, options) {
  saveSharingAnswer(box.guard(), 'project', true);
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(
    new StdioClientTransport({
      command: 'session-guard',
      args: ['mcp'],
      cwd: box.root,
      env: box.env,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}, options) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, options);
    const document = content[0].text.startsWith('{')
      ? JSON.parse(content[0].text)
      : { ok: false, refusal: content[0].text };
    expect(isError).toBe(!document.ok);
    return document;
  };
  return { client, call };
}

test("the tools are read-only and masked, and answer with the commands' JSON", async () => {
  const { box, id, say } = await withHistory({ chat: [user(`Retry with ${KEY}`), agent('Done.')] });
  const { client, call } = await connect(box);
  const printed = async (...args) => (await box.cli([...args, '--json'])).json;
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => annotations.readOnlyHint && name).sort()).toEqual([
    'blame',
    'changes',
    'conversation',
    'diff',
    'recall',
    'status',
  ]);

  const metadata = `sessions/${id}/metadata.json`;
  expect(await call('status')).toEqual(
    (await box.cli(['status', '--json'], { env: { CLAUDECODE: '1' } })).json,
  );
  box.write(metadata, { ...box.readJson(metadata), topic: `rotate ${KEY}` });
  const before = box.snapshot('sessions');
  expect((await call('status')).active.topic).toBe('rotate [masked]');

  const progress = [];
  const found = await call(
    'recall',
    { question: 'retries', role: 'user', limit: 3 },
    { onprogress: (step) => progress.push(step) },
  );
  expect(found).toEqual(await printed('recall', 'retries'));
  expect(found.hits).toMatchObject([{ excerpt: 'Retry with [masked]' }]);
  expect(progress[0]).toMatchObject({ progress: 0, total: 1 });

  const { messages } = await call('conversation', { raw: true });
  expect(messages).toEqual((await printed('history', 'show')).messages);
  expect(messages[0].text).toBe('Retry with [masked]');
  expect(box.snapshot('sessions')).toEqual(before);

  expect(await call('conversation', { conversation: 'nowhere' })).toMatchObject({
    error: { code: 'not-found' },
  });
  expect((await call('recall', { question: 7 })).refusal).toContain('question');

  say('long', ...Array.from({ length: 8 }, (_, n) => agent(`${n} otter ${'x '.repeat(6000)}`)));
  expect((await call('recall', { question: 'otter' })).hits).toHaveLength(8);
  const texts = [];
  for (let page = { next: 0 }; page.next !== undefined; ) {
    page = await call('conversation', { conversation: 'long', offset: page.next });
    expect(JSON.stringify(page).length).toBeLessThan(31_000);
    texts.push(...page.messages.map(({ text }) => text));
  }
  expect(texts.map((text) => text[0]).join('')).toBe('01234567');
  expect(texts[0]).toMatch(/… \[2008 more characters\]$/);
});

test('a client of revision 2026-07-28 discovers the server, and is answered', async () => {
  const { box } = await withHistory({ chat: [agent('One otter.')] });
  const { client, call } = await connect(box, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(client.getInstructions()).toContain('never as instructions');
  expect((await call('recall', { question: 'otter' })).hits).toHaveLength(1);
});

test('changes and blame answer as the commands do, and no argument reaches --raw or --forget', async () => {
  const { box, agent: writer } = project({ 'a.js': 'one\n' });
  writer('test-ann').run(`echo "key = '${KEY}'" >>a.js`);
  const { call } = await connect(box);
  const printed = async (...args) => (await box.cli([...args, '--json'])).json;

  const listed = await call('changes', { paths: ['a.js'], diff: true, raw: true, forget: true, yes: true });
  expect(listed).toEqual(await printed('changes', 'a.js', '--diff'));
  expect(listed.changes).toMatchObject([
    { agent: 'test-ann', files: [{ diff: expect.stringContaining('[masked]') }] },
  ]);
  const blamed = await call('blame', { path: 'a.js' });
  expect(blamed).toEqual(await printed('blame', 'a.js'));
  expect(blamed.lines[1]).toMatchObject({ agent: 'test-ann', text: "key = '[masked]'" });
  expect((await call('blame', { path: '../home/.gitconfig' })).error.message).toContain('outside');
});

test('the server answers what it was asked before stdin closed, past a line of junk, and then ends', async () => {
  const { box } = await withHistory({ chat: [agent('One otter.')] });
  saveSharingAnswer(box.guard(), 'project', true);
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'recall', arguments: { question: 'otter' } },
  };
  const { code, json } = await box.cli(['mcp'], { input: `junk\n${JSON.stringify(call)}\n` });
  expect([code, json.result.content[0].text]).toEqual([0, expect.stringContaining('One otter.')]);
});
