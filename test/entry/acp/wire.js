// The proxy in this process, between a client and an agent that a test plays line by line.
import { PassThrough } from 'node:stream';
import { GuardedAgent } from '../../../src/entry/acp/guarded-agent.js';
import { Peer } from '../../../src/entry/acp/peer.js';
import { AcpProxy } from '../../../src/entry/acp/proxy.js';

export const chunk = (speaker, text) => ({
  sessionUpdate: `${speaker}_chunk`,
  content: { type: 'text', text },
});
export const blocks = (...texts) => texts.map((text) => ({ type: 'text', text }));
export const NOT_FOUND = { code: -32002, message: 'Not found' };

class End {
  #says = new PassThrough();
  #hears = new PassThrough();
  #inbox = [];
  #wake = () => {};
  #nextId = 0;
  peer = new Peer(this.#says, this.#hears);

  constructor() {
    let rest = '';
    this.#hears.setEncoding('utf8').on('data', (text) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop();
      this.#inbox.push(...lines.map((line) => JSON.parse(line)));
      this.#wake();
    });
  }

  write(line) {
    this.#says.write(`${line}\n`);
  }

  send(message) {
    this.write(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  request(method, params) {
    this.send({ id: this.#nextId++, method, params });
  }

  update(sessionId, update) {
    this.send({ method: 'session/update', params: { sessionId, update } });
  }

  async next() {
    while (this.#inbox.length === 0) await new Promise((resolve) => (this.#wake = resolve));
    return this.#inbox.shift();
  }

  /** The next answer, with the parameters of the calls that came before it. */
  async answer() {
    const before = [];
    for (;;) {
      const message = await this.next();
      if (!message.method) return { ...message, before };
      before.push(message.params);
    }
  }

  end() {
    this.#says.end();
  }
}

/** A connection that has been through `initialize`. `able` holds the agent's capabilities. */
export async function wire(box, able = {}) {
  const [client, agent, store] = [new End(), new End(), box.guard()];
  const guardedAgent = new GuardedAgent(store, 'scripted');
  await guardedAgent.enrol();
  const warn = (message) => store.notify({ kind: 'warning', message });
  const proxy = new AcpProxy({ client: client.peer, agent: agent.peer, guardedAgent, store, warn });
  const heard = Promise.all([proxy.relayFromClient(), proxy.relayFromAgent()]);

  /** One request. `play` is the agent's part: it gets the request, and returns `{ result }` or `{ error }`. */
  async function call(method, params, ...plays) {
    client.request(method, { cwd: box.root, ...params });
    const asked = [];
    for (const play of plays) {
      const request = await agent.next();
      asked.push(request);
      agent.send({ id: request.id, ...(typeof play === 'function' ? play(request.params) : play) });
    }
    return { ...(await client.answer()), asked };
  }

  const agentInfo = { name: 'scripted' };
  await call('initialize', {}, { result: { protocolVersion: 1, agentInfo, agentCapabilities: able } });
  return {
    client,
    agent,
    call,
    open: async (sessionId) => (await call('session/new', {}, { result: { sessionId } })).result.sessionId,
    /** A turn, in which the agent replies under the id that it was given. `heard` is the prompt as it got it. */
    async turn(sessionId, text, outcome = { result: { stopReason: 'end_turn' } }) {
      const done = await call('session/prompt', { sessionId, prompt: blocks(text) }, (params) => {
        if (outcome.result) agent.update(params.sessionId, chunk('agent_message', `re ${text}`));
        return outcome;
      });
      const { params } = done.asked[0];
      return { ...done, agentId: params.sessionId, heard: params.prompt.map((block) => block.text).join('') };
    },
    async close() {
      client.end();
      agent.end();
      await heard;
      proxy.close();
    },
  };
}

/** The texts that a client was shown. */
export const shown = ({ before }) => before.map(({ update }) => update.content?.text);
