import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { readMessages } from '../../src/history/conversations.js';
import { listJournals } from '../../src/history/journal/files.js';
import { PACKAGE } from './scratch.js';

export const TEST_AGENT = ['node', `${PACKAGE}/test/support/acp-agent.js`];

/** Waits until `check` stops throwing. The timeout only ends a hang. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** A small ACP client, talking to `agent` through the built proxy. It has been through `initialize`. */
export async function connect(box, { agent = TEST_AGENT, flags = [], proxy = [], env } = {}) {
  const running = box.spawn('session-guard', ['acp', ...proxy, '--', ...agent, ...flags], { env });
  const client = new Client(box, running);
  client.hello = await client.request('initialize', {
    protocolVersion: 1,
    clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: true },
  });
  return client;
}

class Client {
  received = [];
  #waiting = new Map();
  #terminals = [];
  #nextId = 0;

  constructor(box, running) {
    Object.assign(this, running, { box });
    let rest = '';
    this.child.stdout.on('data', (text) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  send(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  /** The answer, with the `updates` that came before it; or `{ gone }` if the proxy ended first. */
  async request(method, params) {
    const [id, from] = [this.#nextId++, this.received.length];
    const answered = new Promise((resolve) => this.#waiting.set(id, resolve));
    this.send({ id, method, params });
    const answer = await Promise.race([answered, this.done.then((gone) => ({ gone }))]);
    const before = this.received.slice(from, answer.gone ? undefined : this.received.indexOf(answer));
    const updates = before.filter((message) => message.method === 'session/update');
    return { ...answer, updates: updates.map((message) => message.params) };
  }

  async open(cwd = this.box.root) {
    return (await this.request('session/new', { cwd, mcpServers: [] })).result.sessionId;
  }

  load(sessionId, method = 'session/load') {
    return this.request(method, { sessionId, cwd: this.box.root, mcpServers: [] });
  }

  prompt(sessionId, text) {
    return this.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  }

  /** What the agent says to `text`, in that conversation and no other. */
  async ask(sessionId, text) {
    const { updates } = await this.prompt(sessionId, text);
    const replies = updates.filter(
      (said) => said.sessionId === sessionId && said.update.sessionUpdate === 'agent_message_chunk',
    );
    return replies.map(({ update }) => update.content.text).join('');
  }

  close() {
    this.child.stdin.end();
    return this.done;
  }

  async #receive(message) {
    this.received.push(message);
    const { id, method, params } = message;
    if (!method) this.#waiting.get(id)?.(message);
    if (!method || id === undefined) return;
    try {
      this.send({ id, result: await this.#serve(method, params) });
    } catch (error) {
      this.send({ id, error: { code: -32603, message: error.message } });
    }
  }

  async #serve(method, params) {
    if (method === 'fs/read_text_file') return { content: fs.readFileSync(params.path, 'utf8') };
    if (method === 'fs/write_text_file') {
      fs.mkdirSync(path.dirname(params.path), { recursive: true });
      fs.writeFileSync(params.path, params.content);
    }
    if (method === 'terminal/create') {
      const env = Object.fromEntries((params.env ?? []).map(({ name, value }) => [name, value]));
      return {
        terminalId: String(this.#terminals.push(this.box.run(params.command, params.args, { env })) - 1),
      };
    }
    const ended = await this.#terminals[params.terminalId];
    if (method === 'terminal/wait_for_exit') return { exitCode: ended.code };
    return method === 'terminal/output' ? { output: ended.stdout, truncated: false } : {};
  }
}

/** The workspace's messages, as any reader finds them on disk. */
export function recorded(box) {
  return [...readMessages(listJournals(box.guard().workspace))];
}

/** One short line a message. */
export function transcript(box) {
  return recorded(box).map(
    ({ role, kind, state, text }) => `${kind ?? role}${state ? ` (${state})` : ''}: ${text}`,
  );
}
