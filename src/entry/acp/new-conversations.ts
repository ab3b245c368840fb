import { asString, type JsonObject } from '../../lib/json.js';
import { warnOnError } from '../../workspace/store.js';
import type { Conversation, Conversations } from './conversation.js';
import { countMessages, recordFork } from './forks.js';
import type { Frame } from './frame.js';
import type { Connection } from './proxy.js';
import { journalId } from './stored-ids.js';

/** The most notifications to buffer while waiting to learn which conversation they belong to. */
const MAX_HELD = 1000;

interface Pending {
  params: JsonObject;
  /** The client's conversation that the agent's new one will continue. */
  restoring?: Conversation;
}

/** Tracks requests that create a conversation. The agent may send updates for one before it returns its id. */
export class NewConversations {
  readonly #pending = new Set<Pending>();
  readonly #held: Frame[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly conversations: Conversations,
    private readonly relay: (frame: Frame) => void | Promise<void>,
  ) {}

  /** `request` is the client's `session/new` or `session/fork`, and `sent` the same for the agent. */
  begin(request: Frame, sent: Frame): void {
    const { client, agent } = this.connection;
    const pending = { params: request.params };
    const sourceId = request.method === 'session/fork' ? request.sessionId : undefined;
    const forked = sourceId && this.#forking(this.conversations.get(sourceId), request.params.cursorId);
    this.#pending.add(pending);
    agent.send(sent, async (answer) => {
      this.#pending.delete(pending);
      const agentId = asString(answer.result.sessionId);
      const id = agentId && this.conversations.ids.begun(agentId);
      if (id) {
        const conversation = this.conversations.get(id, request.params);
        conversation.recorder.create();
        if (forked) forked(conversation);
      }
      await this.#release();
      client.send(id === agentId ? answer : answer.with(['result', 'sessionId'], id));
    });
  }

  /** Asks the agent for a new conversation, to continue one that the client already has. */
  beginForRestore(request: Frame, restoring: Conversation, onAnswer: (answer: Frame) => Promise<void>): void {
    const pending = { params: request.params, restoring };
    let fresh = request.with(['method'], 'session/new').with(['params', 'sessionId'], undefined);
    if (!request.params.mcpServers) fresh = fresh.with(['params', 'mcpServers'], []);
    this.#pending.add(pending);
    this.connection.agent.send(fresh, async (answer) => {
      this.#pending.delete(pending);
      const agentId = asString(answer.result.sessionId);
      if (agentId) this.conversations.ids.restored(restoring.id, agentId);
      await this.#release();
      await onAnswer(answer);
    });
  }

  /** Passes on one of the agent's calls, or buffers it until its conversation is known. */
  onAgentCall(frame: Frame): void | Promise<void> {
    const { ids } = this.conversations;
    const agentId = frame.sessionId;
    if (this.#pending.size === 0 || !agentId || ids.knows(agentId)) return this.relay(frame);
    const [first, ...others] = this.#pending;
    const isUnsure = others.length > 0 && [...this.#pending].some(({ restoring }) => restoring);
    // A request cannot wait: the agent may need its answer in order to give its own.
    if (isUnsure && frame.key === undefined && this.#held.length < MAX_HELD)
      return void this.#held.push(frame);
    if (first?.restoring && !isUnsure) ids.restored(first.restoring.id, agentId);
    else this.conversations.get(ids.forClient(agentId, true), first?.params);
    return this.#release().then(() => this.relay(frame));
  }

  /** Passes on the buffered calls whose conversation is now known. */
  async #release(): Promise<void> {
    for (const frame of this.#held.splice(0)) await this.onAgentCall(frame);
  }

  /** Counts the messages that `source` has so far. Returns what to do once the fork has an id. */
  #forking(source: Conversation, cursor: unknown): ((fork: Conversation) => void) | undefined {
    const { store } = this.connection;
    const ifRecording = <T>(work: () => T): T | undefined =>
      store.config.history
        ? warnOnError(store, work, 'A fork will be restored without the turns before it: ')
        : undefined;
    const from = journalId(source.id);
    const messages = cursor == null ? ifRecording(() => countMessages(store, from)) : undefined;
    return (fork) => {
      fork.inherit(source);
      ifRecording(() => recordFork(store, fork.recorder.info, from, messages));
    };
  }
}
