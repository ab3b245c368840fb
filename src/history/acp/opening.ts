import { messageOf } from '../../core/errors.js';
import { asString, isObject, type JsonObject, objectOf } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { uniqueToken } from '../../store/files.js';
import { loadConversation } from '../conversations.js';
import { journalsOf } from '../journal-files.js';
import type { Message } from '../journal-types.js';
import { keepAgentId, keptAgentId } from './agent-ids.js';
import { type Conversation, type Conversations, journalId } from './conversations.js';
import { ERROR_CODES, Frame } from './frame.js';
import type { Parties } from './parties.js';
import { recapOf, replayOf } from './restore.js';

const LOAD = 'session/load';
const RESUME = 'session/resume';
/** The answers on which clients give a conversation up, and begin an empty one without a word. */
const FORGOTTEN: unknown[] = [ERROR_CODES.notFound, ERROR_CODES.methodNotFound, ERROR_CODES.invalidParams];
/** Gemini CLI reports a conversation that it lacks as an internal error, so there the words must tell. */
const FORGOTTEN_WORDS = /no previous sessions|(invalid|unknown) session|session\b.{0,80} not found/i;

function isForgotten(error: JsonObject): boolean {
  return FORGOTTEN.includes(error.code) || FORGOTTEN_WORDS.test(JSON.stringify(error));
}

/** Begins conversations, and reopens them whether or not the agent remembers. */
export class Opening {
  readonly #parties: Parties;
  readonly #conversations: Conversations;
  /** Which of load and resume the agent has by itself. */
  readonly #native = new Set<unknown>();

  constructor(parties: Parties, conversations: Conversations) {
    [this.#parties, this.#conversations] = [parties, conversations];
  }

  /** Takes the agent's answer to `initialize`, and gives the one for the client. */
  greet(answer: Frame): Frame {
    const { agentCapabilities: able } = answer.result;
    if (objectOf(able).loadSession) this.#native.add(LOAD);
    if (objectOf(objectOf(able).sessionCapabilities).resume) this.#native.add(RESUME);
    if (this.#native.has(LOAD) || !this.#parties.store.config.history) return answer;
    return isObject(able)
      ? answer.with(['result', 'agentCapabilities', 'loadSession'], true)
      : answer.with(['result', 'agentCapabilities'], { loadSession: true });
  }

  begin(request: Frame): void {
    const { client, agent } = this.#parties;
    agent.send(this.#conversations.towardAgent(request), (answer) => {
      const agentId = asString(answer.result.sessionId);
      if (!agentId) return client.send(answer);
      const id = this.#isTaken(agentId) ? `${agentId}-${uniqueToken()}` : agentId;
      this.#conversations.alias(id, agentId);
      this.#conversations.get(id, request.params).recorder.create();
      client.send(id === agentId ? answer : answer.with(['result', 'sessionId'], id));
    });
  }

  /** An agent with no memory may count from 1 in every process, and two conversations must not become one. */
  #isTaken(id: string): boolean {
    const { workspace, config } = this.#parties.store;
    if (this.#native.size > 0 || !config.history) return false;
    try {
      return this.#conversations.has(id) || journalsOf(workspace, journalId(id)).length > 0;
    } catch {
      return true;
    }
  }

  /** The agent's own memory comes first, since it holds more than a journal can give back. */
  reopen(request: Frame, conversation: Conversation): void {
    const { client, agent, store } = this.#parties;
    conversation.reopened = !conversation.recorder.busy;
    const kept = this.#native.size > 0 ? keptAgentId(store, conversation.id) : undefined;
    if (kept) this.#conversations.alias(conversation.id, kept);
    const asked = this.#conversations.towardAgent(request);
    if (!store.config.history) agent.send(asked);
    else if (this.#native.size === 0) this.#restore(request, conversation);
    else {
      const method = this.#native.has(request.method) ? request.method : [...this.#native][0];
      agent.send(method === request.method ? asked : asked.with(['method'], method), async (answer) => {
        if (answer.error && isForgotten(answer.error)) return this.#restore(request, conversation, answer);
        if (answer.error || method === LOAD || request.method === RESUME) return client.send(answer);
        // The agent has resumed, so only the client lacks the turns.
        const messages = this.#earlierTurns(request, conversation);
        if (messages instanceof Frame) return client.send(messages);
        await this.#replay(conversation, messages ?? []);
        client.send(answer);
      });
    }
  }

  /** Gives the agent a new conversation, and the client the old one's id and turns. */
  #restore(request: Frame, conversation: Conversation, refusal?: Frame): void {
    const { client, agent, store } = this.#parties;
    const messages = this.#earlierTurns(request, conversation);
    if (!Array.isArray(messages)) {
      const unknown = `There is no record of the conversation ${oneLine(conversation.id)} in this workspace.`;
      client.send(messages ?? refusal ?? request.failure(ERROR_CODES.notFound, unknown));
      return;
    }
    let fresh = request.with(['method'], 'session/new').with(['params', 'sessionId'], undefined);
    if (!request.params.mcpServers) fresh = fresh.with(['params', 'mcpServers'], []);
    agent.send(fresh, async (answer) => {
      const agentId = asString(answer.result.sessionId);
      if (!agentId) return client.send(answer);
      this.#conversations.alias(conversation.id, agentId);
      conversation.recap = recapOf(messages);
      conversation.onRestored = () => {
        conversation.onRestored = undefined;
        if (this.#native.size > 0) keepAgentId(store, conversation.id, agentId);
      };
      if (request.method === LOAD) await this.#replay(conversation, messages);
      client.send(answer.with(['result', 'sessionId'], undefined));
    });
  }

  /** Undefined if there is no such journal. One that cannot be read gives the failure to answer with. */
  #earlierTurns(request: Frame, { id }: Conversation): Message[] | Frame | undefined {
    try {
      return loadConversation(this.#parties.store, journalId(id))?.messages;
    } catch (error) {
      const message = `The conversation ${oneLine(id)} cannot be read: ${messageOf(error)}`;
      this.#parties.warn(message);
      return request.failure(ERROR_CODES.internal, message);
    }
  }

  async #replay({ id }: Conversation, messages: Message[]): Promise<void> {
    const { client } = this.#parties;
    for (const update of replayOf(messages)) {
      client.send(Frame.notification('session/update', { sessionId: id, update }));
      await client.ready();
    }
  }
}
