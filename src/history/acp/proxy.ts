import { asString, objectOf } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { ClientTools } from './client-tools.js';
import { blockText } from './content.js';
import { type Conversation, Conversations, sessionIdOf } from './conversations.js';
import { type Frame, listOf } from './frame.js';
import { Opening } from './opening.js';
import type { Parties } from './parties.js';

const KNOWN_VERSION = 1;
/** Agents look for a slash command at the very start of a prompt, so nothing may be put before one. */
const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;

/** Decides what becomes of each request and notification. Whatever it does not know, it passes on as it came. */
export class AcpProxy {
  readonly #parties: Parties;
  readonly #conversations: Conversations;
  readonly #opening: Opening;
  readonly #tools: ClientTools;
  #versionKnown = true;

  constructor(parties: Parties) {
    this.#parties = parties;
    this.#conversations = new Conversations(parties.store);
    this.#opening = new Opening(parties, this.#conversations);
    this.#tools = new ClientTools(parties);
  }

  get busy(): boolean {
    return this.#conversations.all.some(({ recorder }) => recorder.busy);
  }

  /** Resolves when the client has said its last. */
  hearClient(): Promise<void> {
    const { client, agent, warn } = this.#parties;
    return client.relayTo(agent, (frame) => this.#fromClient(frame), warn);
  }

  hearAgent(): Promise<void> {
    const { client, agent, warn } = this.#parties;
    return agent.relayTo(client, (frame) => this.#fromAgent(frame), warn);
  }

  /** Saves what is left. A turn that never got its answer is marked interrupted. */
  close(): void {
    const { all } = this.#conversations;
    const cutOff = all.filter(({ recorder }) => recorder.busy);
    for (const each of all) each.recorder.close(cutOff.some((parent) => each.descendsFrom(parent)));
  }

  async #fromClient(frame: Frame): Promise<void> {
    const { agent, client } = this.#parties;
    const { method, params } = frame;
    const id = sessionIdOf(frame);
    if (method === 'initialize') return agent.send(frame, (answer) => client.send(this.#greet(answer)));
    if (!this.#versionKnown) return agent.send(this.#recordRaw(frame));
    if (method === 'session/new' || method === 'session/fork') return this.#opening.begin(frame);
    if (id && method === 'session/prompt') return this.#prompt(frame, this.#conversations.get(id));
    if (id && (method === 'session/load' || method === 'session/resume')) {
      return this.#opening.reopen(frame, this.#conversations.get(id, params));
    }
    agent.send(this.#conversations.towardAgent(frame));
  }

  #fromAgent(original: Frame): void | Promise<void> {
    const { client } = this.#parties;
    if (!this.#versionKnown) return client.send(this.#recordRaw(original));
    const frame = this.#conversations.towardClient(original);
    const conversation = this.#conversations.get(sessionIdOf(frame) ?? '');
    switch (frame.method) {
      case 'session/update':
        return this.#update(frame, conversation);
      case 'fs/read_text_file':
      case 'fs/write_text_file':
        return this.#tools.file(frame, conversation);
      case 'terminal/create':
        return this.#tools.createTerminal(frame, conversation);
      case 'terminal/wait_for_exit':
      case 'terminal/release':
        return this.#tools.endTerminal(frame);
      case 'session/request_permission':
        conversation.recorder.toolCall(objectOf(frame.params.toolCall));
    }
    return client.send(frame);
  }

  #greet(answer: Frame): Frame {
    if (answer.error) return answer;
    const { protocolVersion, agentInfo } = answer.result;
    this.#conversations.agentName = asString(objectOf(agentInfo).name);
    this.#versionKnown = protocolVersion === KNOWN_VERSION;
    if (this.#versionKnown) return this.#opening.greet(answer);
    this.#parties.warn(
      `The agent speaks ACP version ${oneLine(String(protocolVersion))}, and the proxy knows version ${KNOWN_VERSION}. Messages are relayed and recorded raw; nothing is restored, redirected or refused.`,
    );
    return answer;
  }

  /** Only what is said: other messages carry settings, which can hold secrets. */
  #recordRaw(frame: Frame): Frame {
    const id = sessionIdOf(frame);
    if (id && (frame.method === 'session/prompt' || frame.method === 'session/update')) {
      this.#conversations.get(id).recorder.note(frame.bytes.toString().trimEnd());
    }
    return frame;
  }

  async #prompt(request: Frame, conversation: Conversation): Promise<void> {
    const { client, agent, steward } = this.#parties;
    const briefing = await steward.attend();
    if (briefing) for (const each of this.#conversations.all) each.tell(briefing);
    const { prompt } = request.params;
    const { recap, recorder } = conversation;
    const mayInsert = Array.isArray(prompt) && !SLASH_COMMAND.test(blockText(listOf(prompt)[0]));
    const text = mayInsert ? [recap, ...conversation.notes].filter(Boolean).join('\n\n') : '';
    let sent = this.#conversations.towardAgent(request);
    if (text) {
      conversation.inserted = `${text}\n\n`;
      sent = sent.inserting(['params', 'prompt', 0], { type: 'text', text: conversation.inserted });
      conversation.recap = undefined;
      conversation.notes.clear();
    }
    conversation.reopened = false;
    recorder.beginTurn(prompt);
    agent.send(sent, (answer) => {
      const failed = answer.error !== undefined;
      // An agent that refused the prompt, say for want of a login, has not taken in the earlier turns either.
      if (failed) conversation.recap ??= recap;
      else if (!conversation.recap) conversation.onRestored?.();
      for (const child of this.#conversations.all)
        if (child.descendsFrom(conversation)) child.recorder.endTurn(false);
      recorder.endTurn(failed);
      client.send(answer);
    });
  }

  #update(frame: Frame, conversation: Conversation): void {
    const update = objectOf(frame.params.update);
    const child = update.sessionUpdate === 'subagent_update' && asString(update.sessionId);
    if (child) this.#conversations.get(child, update, conversation);
    // The person never typed what the proxy put in, so an echo of it is not shown as theirs.
    const echoed = update.sessionUpdate === 'user_message_chunk' && blockText(update.content);
    if (echoed === conversation.inserted) return;
    if (!conversation.replaying) conversation.recorder.update(update);
    this.#parties.client.send(frame);
  }
}
