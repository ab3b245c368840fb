import { journalsOf } from '../../history/journal/files.js';
import type { Message } from '../../history/journal/types.js';
import { SHARE_COMMAND, sharingAnswer } from '../../history/sharing.js';
import { messageOf } from '../../lib/errors.js';
import { asString, isObject, type JsonObject, objectOf } from '../../lib/json.js';
import { oneLine } from '../../lib/text.js';
import type { Conversation } from './conversation.js';
import { wholeHistory } from './forks.js';
import { ERROR_CODES, Frame } from './frame.js';
import type { NewConversations } from './new-conversations.js';
import type { Connection } from './proxy.js';
import { recapOf, replayOf } from './restore.js';
import type { SessionIds } from './session-ids.js';
import { journalId } from './stored-ids.js';
import { answerTowardClient, towardAgent } from './translation.js';

const LOAD = 'session/load';
const RESUME = 'session/resume';
/** Error codes that mean the agent lacks the conversation. Clients then silently start an empty one. */
const FORGOTTEN: unknown[] = [ERROR_CODES.notFound, ERROR_CODES.methodNotFound, ERROR_CODES.invalidParams];
/** Gemini CLI reports a conversation that it lacks as an internal error, so match the text too. */
const FORGOTTEN_WORDS = /no previous sessions|(invalid|unknown) session|session\b.{0,80} not found/i;

/** Undefined if there is no such journal. One that cannot be read gives the failure to answer with. */
type Earlier = Message[] | Frame | undefined;

function isForgotten(error: JsonObject): boolean {
  return FORGOTTEN.includes(error.code) || FORGOTTEN_WORDS.test(JSON.stringify(error));
}

/** Reopens conversations, whether or not the agent remembers them. */
export class Reopener {
  /** Which of load and resume the agent supports. */
  readonly #native = new Set<unknown>();

  constructor(
    private readonly connection: Connection,
    private readonly ids: SessionIds,
    private readonly newConversations: NewConversations,
  ) {}

  /** Takes the agent's answer to `initialize`, and gives the one for the client. */
  onInitialized(answer: Frame): Frame {
    const { agentCapabilities: able } = answer.result;
    if (objectOf(able).loadSession) this.#native.add(LOAD);
    if (objectOf(objectOf(able).sessionCapabilities).resume) this.#native.add(RESUME);
    this.ids.remembers = this.#native.size > 0;
    if (this.#native.has(LOAD) || !this.connection.store.config.history) return answer;
    return isObject(able)
      ? answer.with(['result', 'agentCapabilities', 'loadSession'], true)
      : answer.with(['result', 'agentCapabilities'], { loadSession: true });
  }

  /** Asks the agent first, since its own record is fuller than the journal. */
  reopen(request: Frame, conversation: Conversation): void {
    const { client, agent, store } = this.connection;
    conversation.reopened = !conversation.recorder.busy;
    const mayHoldIt = !store.config.history || (this.ids.remembers && !conversation.recap);
    const asked = mayHoldIt ? towardAgent(request, this.ids) : undefined;
    if (!asked) this.#restore(request, conversation, this.#earlierTurns(request, conversation));
    else if (store.config.history) this.#ask(request, asked, conversation);
    else agent.send(asked, (answer) => client.send(answerTowardClient(answer, this.ids)));
  }

  #ask(request: Frame, asked: Frame, conversation: Conversation): void {
    const { client, agent } = this.connection;
    const method = this.#native.has(request.method) ? request.method : [...this.#native][0];
    // Replay from the journal if the agent will not (a resume), or would show the recap as the person's words.
    const ours = request.method === LOAD && (method === RESUME || this.ids.isRenamed(conversation.id));
    const earlier = ours ? this.#earlierTurns(request, conversation) : undefined;
    const replay = Array.isArray(earlier) ? earlier : [];
    const mute =
      conversation.reopened && (replay.length > 0 || (request.method === RESUME && method === LOAD));
    conversation.muted = mute ? 'yes' : 'no';
    agent.send(method === request.method ? asked : asked.with(['method'], method), async (answer) => {
      conversation.muted = mute && conversation.reopened && !answer.error ? 'once-replaying' : 'no';
      if (answer.error && isForgotten(answer.error)) {
        const messages = earlier ?? this.#earlierTurns(request, conversation);
        return this.#restore(request, conversation, messages ?? answer);
      }
      if (answer.error) return client.send(answer);
      if (earlier instanceof Frame && method === RESUME) return client.send(earlier);
      await this.#replay(conversation, replay);
      client.send(answerTowardClient(answer, this.ids));
    });
  }

  /** Gives the agent a new conversation, and the client the old one's id and turns. */
  #restore(request: Frame, conversation: Conversation, earlier: Earlier): void {
    const { client } = this.connection;
    if (!Array.isArray(earlier)) {
      const unknown = `There is no record of the conversation ${oneLine(conversation.id)} in this workspace.`;
      client.send(earlier ?? request.failure(ERROR_CODES.notFound, unknown));
      return;
    }
    if (!this.#mayRecap(conversation)) {
      const refusal = `Another agent held this conversation. To let this one read it, run: ${SHARE_COMMAND}`;
      client.send(request.failure(ERROR_CODES.internal, refusal));
      return;
    }
    this.newConversations.beginForRestore(request, conversation, async (answer) => {
      if (!asString(answer.result.sessionId)) return client.send(answer);
      conversation.recap = recapOf(earlier);
      conversation.restoring = true;
      if (request.method === LOAD) await this.#replay(conversation, earlier);
      client.send(answer.with(['result', 'sessionId'], undefined));
    });
  }

  /** The editor may have been pointed at another vendor's agent since the conversation was held. */
  #mayRecap({ id }: Conversation): boolean {
    const { store } = this.connection;
    const isOwn = journalsOf(store.workspace, journalId(id)).every(
      ({ agent, source }) => (agent ?? source) === source || agent === this.ids.agentName,
    );
    return isOwn || sharingAnswer(store) === true;
  }

  #earlierTurns(request: Frame, { id }: Conversation): Earlier {
    try {
      return wholeHistory(this.connection.store, journalId(id));
    } catch (error) {
      const message = `The conversation ${oneLine(id)} cannot be read: ${messageOf(error)}`;
      this.connection.warn(message);
      return request.failure(ERROR_CODES.internal, message);
    }
  }

  async #replay({ id }: Conversation, messages: Message[]): Promise<void> {
    const { client } = this.connection;
    for (const update of replayOf(messages)) {
      client.send(Frame.notification('session/update', { sessionId: id, update }));
      await client.ready();
    }
  }
}
