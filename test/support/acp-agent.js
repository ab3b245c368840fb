// An ACP agent with no model, on the protocol's own SDK. The last text block of a prompt is its command.
//   --store <folder>   keep conversations there; without it, the agent forgets all when it ends
//   --load, --resume   offer those methods
//   --fail <code>      answer them with this error
//   --count            number the sessions from 1 in every process
//   --echo             send each prompt back as user chunks
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Readable, Writable } from 'node:stream';
import { parseArgs } from 'node:util';
import * as acp from '@agentclientprotocol/sdk';

const [flag, word] = [{ type: 'boolean' }, { type: 'string' }];
const { values: options } = parseArgs({
  options: { store: word, load: flag, resume: flag, fail: word, count: flag, echo: flag },
});
const sessions = new Map();
const chunk = (speaker, text) => ({ sessionUpdate: `${speaker}_chunk`, content: { type: 'text', text } });
const storeFile = (id) => path.join(options.store, `${id}.json`);

const COMMANDS = {
  recall: ({ say, session }) => say(`I heard: ${session.turns.map(({ heard }) => heard).join(' | ')}`),
  async hold({ say, session }, ...words) {
    const cancelled = new Promise((resolve) => Object.assign(session, { cancel: resolve }));
    for (const text of words) await say(text);
    await cancelled;
    return 'cancelled';
  },
  async crash({ say }) {
    await say('last words');
    process.stdout.write('', () => process.exit(3));
    await new Promise(() => {});
  },
  async work({ say, update }) {
    await update(chunk('agent_thought', 'I should look'));
    await say('Looking.');
    await update({
      sessionUpdate: 'tool_call',
      toolCallId: 'c1',
      title: 'List files',
      rawInput: { dir: '.' },
    });
    const content = [{ type: 'content', content: { type: 'text', text: 'a.txt' } }];
    await update({ sessionUpdate: 'tool_call_update', toolCallId: 'c1', status: 'completed', content });
    await say('One file.');
  },
  async write({ say, ask, session }, name, content = 'hello') {
    const file = path.resolve(session.cwd, name);
    await ask('fs/write_text_file', { path: file, content });
    await say(`read back: ${(await ask('fs/read_text_file', { path: file })).content}`);
  },
  async run({ say, ask }, ...words) {
    const { terminalId } = await ask('terminal/create', { command: 'sh', args: ['-c', words.join(' ')] });
    await ask('terminal/wait_for_exit', { terminalId });
    await say(`output: ${(await ask('terminal/output', { terminalId })).output}`);
    await ask('terminal/release', { terminalId });
  },
  env: ({ say }, name) => say(`${name}=${process.env[name] ?? 'unset'}`),
};

async function prompt({ params: { sessionId, prompt: blocks }, client }) {
  const session = sessions.get(sessionId);
  if (!session) throw acp.RequestError.resourceNotFound(sessionId);
  const texts = blocks.flatMap(({ text }) => text ?? []);
  const turn = { heard: texts.join('\n'), said: '' };
  session.turns.push(turn);
  const update = (body) => client.notify('session/update', { sessionId, update: body });
  const ask = (method, params) => client.request(method, { sessionId, ...params });
  const say = (text) => {
    turn.said += text;
    return update(chunk('agent_message', text));
  };
  if (options.echo) for (const text of texts) await update(chunk('user_message', text));
  const [verb, ...words] = texts.at(-1).split(' ');
  const command = COMMANDS[verb] ?? (() => say(`You said: ${texts.at(-1)}`));
  const outcome = await command({ say, ask, update, session }, ...words).catch((error) =>
    say(`refused: ${error.message}`),
  );
  save(sessionId);
  return { stopReason: outcome === 'cancelled' ? outcome : 'end_turn' };
}

function save(id) {
  if (!options.store) return;
  fs.mkdirSync(options.store, { recursive: true });
  fs.writeFileSync(storeFile(id), JSON.stringify(sessions.get(id)));
}

function reopen(id) {
  if (options.fail) throw new acp.RequestError(Number(options.fail), 'Scripted failure');
  if (!options.store || !fs.existsSync(storeFile(id))) throw acp.RequestError.resourceNotFound(id);
  sessions.set(id, JSON.parse(fs.readFileSync(storeFile(id), 'utf8')));
  return sessions.get(id);
}

const agent = acp
  .agent({ name: 'test-agent' })
  .onRequest('initialize', () => ({
    protocolVersion: 1,
    agentInfo: { name: 'test-agent', version: '1' },
    agentCapabilities: {
      loadSession: Boolean(options.load),
      sessionCapabilities: options.resume ? { resume: {} } : {},
    },
  }))
  .onRequest('session/new', ({ params: { cwd } }) => {
    const sessionId = options.count ? `s${sessions.size + 1}` : randomUUID();
    sessions.set(sessionId, { cwd, turns: [] });
    save(sessionId);
    return { sessionId };
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel?.());

if (options.load) {
  agent.onRequest('session/load', async ({ params: { sessionId }, client }) => {
    for (const { heard, said } of reopen(sessionId).turns) {
      for (const update of [chunk('user_message', heard), chunk('agent_message', said)]) {
        await client.notify('session/update', { sessionId, update });
      }
    }
    return {};
  });
}
if (options.resume) agent.onRequest('session/resume', ({ params }) => reopen(params.sessionId) && {});

agent.connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
