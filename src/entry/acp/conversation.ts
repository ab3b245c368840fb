import type { HistoryStore } from '../../history/journal/types.js';
import { asString, type JsonObject } from '../../lib/json.js';
import { listOf } from './frame.js';
import { blockText, Recorder } from './recorder.js';
import { SessionIds } from './session-ids.js';
import { journalId } from './stored-ids.js';

const MAX_NOTES = 20;
/** The kinds of update that a replay from the journal also sends. */
const TRANSCRIPT = /^(?:user_message|agent_message|agent_thought)_chunk$|^tool_call(?:_update)?$/;

/** What the proxy puts in front of one prompt. */
export interface Preface {
  text: string;
  /** Call if the prompt failed, so that the text goes with the next one. */
  putBack(): void;
}

/** What ACP calls a session. In this project "session" means the work session. */
export class Conversation {
  /** The earlier turns as text, until they have been sent to the agent. */
  recap?: string;
  /** True from a restore until the agent has accepted a prompt with the recap. */
  restoring = false;
  /** Says which work session is active, until it has been sent to the agent. */
  briefing?: string;
  /** True from a load until the next prompt, since some agents answer the load first and replay afterwards. */
  reopened = false;
  /**
   * Whether the agent's replay is kept from the client. Updates after the load's answer may be new,
   * so `once-replaying` mutes only from the first user message, which can only be part of a replay.
   */
  muted: 'no' | 'yes' | 'once-replaying' = 'no';
  /** What the guard has to tell the agent with the next prompt. */
  #notes = new Set<string>();
  #lastPreface?: string;

  /** `id` is the one that the client and the journal use. `folders` are those that the client works in, `cwd` first. */
  constructor(
    readonly id: string,
    readonly recorder: Recorder,
    public folders: string[],
    readonly parent?: Conversation,
  ) {}

  get replaying(): boolean {
    return this.reopened || (this.parent?.replaying ?? false);
  }

  descendsFrom(other: Conversation): boolean {
    return this.parent === other || (this.parent?.descendsFrom(other) ?? false);
  }

  queueNote(note: string | undefined): void {
    if (note) this.#notes.add(note);
    for (const oldest of this.#notes) if (this.#notes.size > MAX_NOTES) this.#notes.delete(oldest);
  }

  /** Gives a fork whatever was still waiting to be sent to its source. */
  inherit(source: Conversation): void {
    [this.recap, this.briefing, this.#notes] = [source.recap, source.briefing, new Set(source.#notes)];
  }

  /** Undefined if there is nothing to tell. */
  takePreface(): Preface | undefined {
    const { recap, briefing } = this;
    const notes = [...this.#notes];
    const told = [recap, ...notes, briefing].filter(Boolean);
    if (told.length === 0) return undefined;
    [this.recap, this.briefing, this.#notes] = [undefined, undefined, new Set()];
    this.#lastPreface = `${told.join('\n\n')}\n\n`;
    const putBack = (): void => {
      this.recap ??= recap;
      this.briefing ??= briefing;
      this.#notes = new Set([...notes, ...this.#notes].slice(-MAX_NOTES));
    };
    return { text: this.#lastPreface, putBack };
  }

  /** Whether an update is kept from the client: a duplicate replay, or the agent's echo of the preface. */
  withholds({ sessionUpdate: kind, content }: JsonObject): boolean {
    if (kind === 'user_message_chunk') {
      if (this.muted === 'once-replaying') this.muted = 'yes';
      if (blockText(content) === this.#lastPreface) return true;
    }
    return this.muted === 'yes' && typeof kind === 'string' && TRANSCRIPT.test(kind);
  }
}

/** The conversations of one connection, by the client's ids. */
export class Conversations {
  readonly ids: SessionIds;
  readonly #open = new Map<string, Conversation>();
  #briefing?: string;

  constructor(private readonly store: HistoryStore) {
    this.ids = new SessionIds(store);
  }

  get all(): Conversation[] {
    return [...this.#open.values()];
  }

  /** Briefs open and future conversations, since the agent's environment still names the first work session. */
  brief(briefing: string): void {
    this.#briefing = briefing;
    for (const conversation of this.#open.values()) conversation.briefing = briefing;
  }

  /** Creates the conversation if the id is new, since protocol extensions can start one in other ways. */
  get(id: string, params: JsonObject = {}, parent?: Conversation): Conversation {
    const given = [params.cwd, ...listOf(params.additionalDirectories)].flatMap(
      (folder) => asString(folder) ?? [],
    );
    const folders = given.length > 0 ? given : (parent?.folders ?? []);
    let conversation = this.#open.get(id);
    if (!conversation) {
      const recorder = new Recorder(this.store, {
        conversation: journalId(id),
        source: 'acp',
        agent: this.ids.agentName,
        parent: parent && journalId(parent.id),
        cwd: folders[0],
      });
      conversation = new Conversation(id, recorder, folders, parent);
      conversation.briefing = this.#briefing;
      this.#open.set(id, conversation);
    } else if (given.length > 0) conversation.folders = given;
    return conversation;
  }
}
