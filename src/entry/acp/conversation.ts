import type { JsonObject } from '../../lib/json.js';
import { blockText } from './content.js';
import type { Recorder } from './recorder.js';

const MOST_NOTES = 20;
/** The updates that the journal's replay gives too. */
const TRANSCRIPT = /^(?:user_message|agent_message|agent_thought)_chunk$|^tool_call(?:_update)?$/;

/** What the proxy puts in front of one prompt. */
export interface Preface {
  text: string;
  /** For a prompt that failed: the agent has not taken any of it in, and gets it with the next. */
  putBack(): void;
}

/** What ACP calls a session. Here that word is taken by the work session. */
export class Conversation {
  /** As the client knows it, and as the journal does. */
  readonly id: string;
  readonly recorder: Recorder;
  readonly parent: Conversation | undefined;
  /** The folders that the client works in, its `cwd` first. */
  folders: string[];
  /** The earlier turns, for as long as the agent has not had them. */
  recap?: string;
  /** From a restore until a turn has given the agent all of it. */
  restoring = false;
  /** The latest word on which work session is active, until the agent has had it. */
  briefing?: string;
  /** From a load until the next prompt, since some agents answer the load first and replay afterwards. */
  reopened = false;
  /**
   * Whether the agent's replay is kept from the client. After the answer to the load, what it says may be
   * news, so only a user's message, which nobody has sent, shows that a replay has begun.
   */
  muted: 'no' | 'yes' | 'once-replaying' = 'no';
  /** What the guard has to tell the agent with the next prompt. */
  #notes = new Set<string>();
  #lastPreface?: string;

  constructor(id: string, recorder: Recorder, folders: string[], parent?: Conversation) {
    [this.id, this.recorder, this.folders, this.parent] = [id, recorder, folders, parent];
  }

  get replaying(): boolean {
    return this.reopened || (this.parent?.replaying ?? false);
  }

  descendsFrom(other: Conversation): boolean {
    return this.parent === other || (this.parent?.descendsFrom(other) ?? false);
  }

  tell(note: string | undefined): void {
    if (note) this.#notes.add(note);
    for (const oldest of this.#notes) if (this.#notes.size > MOST_NOTES) this.#notes.delete(oldest);
  }

  /** A fork lacks whatever its source had yet to be told. */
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
      this.#notes = new Set([...notes, ...this.#notes].slice(-MOST_NOTES));
    };
    return { text: this.#lastPreface, putBack };
  }

  /** Whether an update is kept from the client: a second replay, or an echo of what the person never typed. */
  withholds({ sessionUpdate: kind, content }: JsonObject): boolean {
    if (kind === 'user_message_chunk') {
      if (this.muted === 'once-replaying') this.muted = 'yes';
      if (blockText(content) === this.#lastPreface) return true;
    }
    return this.muted === 'yes' && typeof kind === 'string' && TRANSCRIPT.test(kind);
  }
}
