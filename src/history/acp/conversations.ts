import type { JSONPath } from 'jsonc-parser';
import { asString, type JsonObject, objectOf } from '../../core/json.js';
import type { HistoryStore } from '../journal-types.js';
import { type Frame, listOf } from './frame.js';
import { Recorder } from './recorder.js';

const MOST_NOTES = 20;
/** Fields of a `session/update` that name a conversation, besides the one that it is sent on. */
const UPDATE_REFERENCES = ['senderSessionId', 'recipientSessionId'];

export function journalId(id: string): string {
  return `acp-${id}`;
}

export function sessionIdOf(frame: Frame): string | undefined {
  return asString(frame.params.sessionId);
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
  /** Called once a restored conversation has had a turn, and the agent holds all of it. */
  onRestored?: () => void;
  /** What the guard has to tell the agent with the next prompt. */
  readonly notes = new Set<string>();
  /** What was put in front of the last prompt. */
  inserted?: string;
  /** From a load until the next prompt, since some agents answer the load first and replay afterwards. */
  reopened = false;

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
    if (note) this.notes.add(note);
    for (const oldest of this.notes) if (this.notes.size > MOST_NOTES) this.notes.delete(oldest);
  }
}

/** The conversations of one connection, and the translation of their ids. */
export class Conversations {
  /** The name that the agent gave itself. */
  agentName?: string;
  readonly #store: HistoryStore;
  readonly #open = new Map<string, Conversation>();
  /** Only for those that this agent process knows by another id than the client does. */
  readonly #agentIds = new Map<string, string>();
  readonly #clientIds = new Map<string, string>();

  constructor(store: HistoryStore) {
    this.#store = store;
  }

  get all(): Conversation[] {
    return [...this.#open.values()];
  }

  has(id: string): boolean {
    return this.#open.has(id);
  }

  /** Any id is taken as it comes, since extensions have ways of their own to make a conversation. */
  get(id: string, params: JsonObject = {}, parent?: Conversation): Conversation {
    const given = [params.cwd, ...listOf(params.additionalDirectories)].flatMap(
      (folder) => asString(folder) ?? [],
    );
    const folders = given.length > 0 ? given : (parent?.folders ?? []);
    let conversation = this.#open.get(id);
    if (!conversation) {
      const recorder = new Recorder(this.#store, {
        conversation: journalId(id),
        source: 'acp',
        agent: this.agentName,
        parent: parent && journalId(parent.id),
        cwd: folders[0],
      });
      conversation = new Conversation(id, recorder, folders, parent);
      this.#open.set(id, conversation);
    } else if (given.length > 0) conversation.folders = given;
    return conversation;
  }

  alias(id: string, agentId: string): void {
    this.#clientIds.delete(this.#agentIds.get(id) ?? id);
    this.#agentIds.delete(id);
    if (id === agentId) return;
    this.#agentIds.set(id, agentId);
    this.#clientIds.set(agentId, id);
  }

  towardAgent(frame: Frame): Frame {
    return renamed(frame, ['params', 'sessionId'], frame.params.sessionId, this.#agentIds);
  }

  towardClient(frame: Frame): Frame {
    let translated = renamed(frame, ['params', 'sessionId'], frame.params.sessionId, this.#clientIds);
    const update = objectOf(frame.params.update);
    for (const field of UPDATE_REFERENCES) {
      translated = renamed(translated, ['params', 'update', field], update[field], this.#clientIds);
    }
    return translated;
  }
}

function renamed(frame: Frame, path: JSONPath, id: unknown, names: Map<unknown, string>): Frame {
  const name = names.get(id);
  return name === undefined ? frame : frame.with(path, name);
}
