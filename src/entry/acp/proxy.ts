import type { Guard } from '../../agents/guard.js';
import { asString, objectOf } from '../../lib/json.js';
import { oneLine } from '../../lib/text.js';
import { ClientTools } from './client-tools.js';
import { type Conversation, Conversations } from './conversation.js';
import { ERROR_CODES, type Frame, listOf } from './frame.js';
import type { GuardedAgent } from './guarded-agent.js';
import { NewConversations } from './new-conversations.js';
import type { Peer } from './peer.js';
import { blocksText, blockText } from './recorder.js';
import { Reopener } from './reopener.js';
import { answerTowardClient, listTowardClient, towardAgent, towardClient } from './translation.js';

const KNOWN_VERSION = 1;
/** Agents look for a slash command at the very start of a prompt, so nothing may be put before one. */
const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;

/** Decides what becomes of each request and notification. Whatever it does not know, it passes on as it came. */
export class AcpProxy {
  readonly #conversations: Conversations;
  readonly #newConversations: NewConversations;
  readonly #reopener: Reopener;
  readonly #tools: ClientTools;
  #versionKnown = true;

  constructor(private readonly connection: Connection) {
    this.#conversations = new Conversations(connection.store);
    this.#newConversations = new NewConversations(
      connection,
      this.#conversations,
      this.#fromAgent.bind(this),
    );
    this.#reopener = new Reopener(connection, this.#conversations.ids, this.#newConversations);
    this.#tools = new ClientTools(connection);
  }

  get busy(): boolean {
    return this.#conversations.all.some(({ recorder }) => recorder.busy);
  }

  /** Resolves when the client's stream ends. */
  relayFromClient(): Promise<void> {
    const { client, agent, warn } = this.connection;
    return client.relayTo(agent, (frame) => this.#fromClient(frame), warn);
  }

  relayFromAgent(): Promise<void> {
    const { client, agent, warn } = this.connection;
    const onAgentCall = (frame: Frame): void | Promise<void> =>
      this.#versionKnown ? this.#newConversations.onAgentCall(frame) : client.send(this.#recordRaw(frame));
    return agent.relayTo(client, onAgentCall, warn);
  }

  /** Saves what is left. A turn that never got its answer is marked interrupted. */
  close(): void {
    const { all } = this.#conversations;
    const cutOff = all.filter(({ recorder }) => recorder.busy);
    for (const each of all) each.recorder.close(cutOff.some((parent) => each.descendsFrom(parent)));
  }

  async #fromClient(frame: Frame): Promise<void> {
    const { agent, client } = this.connection;
    const { method, params } = frame;
    const id = frame.sessionId;
    if (method === 'initialize')
      return agent.send(frame, (answer) => client.send(this.#onInitialized(answer)));
    if (!this.#versionKnown) return agent.send(this.#recordRaw(frame));
    if (id && method === 'session/prompt') return this.#prompt(frame, this.#conversations.get(id));
    if (id && (method === 'session/load' || method === 'session/resume')) {
      return this.#reopener.reopen(frame, this.#conversations.get(id, params));
    }
    const { ids } = this.#conversations;
    const sent = towardAgent(frame, ids);
    if (!sent) return this.#refuse(frame, id ?? '');
    if (method === 'session/new' || method === 'session/fork')
      return this.#newConversations.begin(frame, sent);
    if (method === 'session/list')
      return agent.send(sent, (answer) => client.send(listTowardClient(answer, ids)));
    agent.send(sent, id ? (answer) => client.send(answerTowardClient(answer, ids)) : undefined);
  }

  #fromAgent(original: Frame): void | Promise<void> {
    const { client } = this.connection;
    const frame = towardClient(original, this.#conversations.ids);
    const conversation = this.#conversations.get(frame.sessionId ?? '');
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

  #onInitialized(answer: Frame): Frame {
    if (answer.error) return answer;
    const { protocolVersion, agentInfo } = answer.result;
    this.#conversations.ids.agentName = asString(objectOf(agentInfo).name);
    this.#versionKnown = protocolVersion === KNOWN_VERSION;
    if (this.#versionKnown) return this.#reopener.onInitialized(answer);
    this.connection.warn(
      `The agent speaks ACP version ${oneLine(String(protocolVersion))}, and the proxy knows version ${KNOWN_VERSION}. Messages are relayed and recorded raw; nothing is restored, redirected or refused.`,
    );
    return answer;
  }

  /** Records only prompts and updates: other messages carry settings, which can hold secrets. */
  #recordRaw(frame: Frame): Frame {
    const id = frame.sessionId;
    if (id && (frame.method === 'session/prompt' || frame.method === 'session/update')) {
      this.#conversations.get(id).recorder.note(frame.bytes.toString().trimEnd());
    }
    return frame;
  }

  /** Refuses an id that the agent would take for a different conversation. */
  #refuse(frame: Frame, id: string): void {
    const message = `The conversation ${oneLine(id)} is not open. Load it first.`;
    if (frame.key !== undefined) this.connection.client.send(frame.failure(ERROR_CODES.notFound, message));
  }

  async #prompt(request: Frame, conversation: Conversation): Promise<void> {
    const { client, agent, guardedAgent } = this.connection;
    const { ids } = this.#conversations;
    const briefing = await guardedAgent.attend();
    if (briefing) this.#conversations.brief(briefing);
    // Translated after the wait, during which the agent may have given out ids.
    const sent = towardAgent(request, ids);
    if (!sent) return this.#refuse(request, conversation.id);
    const { prompt } = request.params;
    const mayInsert = Array.isArray(prompt) && !SLASH_COMMAND.test(blockText(listOf(prompt)[0]));
    const preface = mayInsert ? conversation.takePreface() : undefined;
    const block = preface && { type: 'text', text: preface.text };
    const whole = block ? sent.with(['params', 'prompt', 0], block, { isArrayInsertion: true }) : sent;
    [conversation.reopened, conversation.muted] = [false, 'no'];
    conversation.recorder.beginTurn(prompt, sent.sessionId ?? conversation.id);
    guardedAgent.prompted(blocksText(prompt));
    agent.send(whole, (answer) => {
      const failed = answer.error !== undefined;
      // An agent that refused the prompt, for example when logged out, has not read the preface either.
      if (failed) preface?.putBack();
      else if (conversation.restoring && !conversation.recap) {
        conversation.restoring = false;
        ids.keep(conversation.id);
      }
      for (const child of this.#conversations.all)
        if (child.descendsFrom(conversation)) child.recorder.endTurn(false);
      conversation.recorder.endTurn(failed);
      if (!this.busy) guardedAgent.rest();
      client.send(answerTowardClient(answer, ids));
    });
  }

  #update(frame: Frame, conversation: Conversation): void {
    const update = objectOf(frame.params.update);
    const child = update.sessionUpdate === 'subagent_update' && asString(update.sessionId);
    if (child) this.#conversations.get(child, update, conversation);
    if (conversation.withholds(update)) return;
    if (!conversation.replaying) conversation.recorder.update(update);
    this.connection.client.send(frame);
  }
}

/** What the parts of the proxy share: both ends of the connection, the guard and the history. */
export interface Connection {
  client: Peer;
  agent: Peer;
  guardedAgent: GuardedAgent;
  store: Guard;
  warn(message: string): void;
}
