import type { HistoryStore } from '../../history/journal/types.js';
import { asString, type JsonObject } from '../../lib/json.js';
import { Conversation } from './conversation.js';
import { listOf } from './frame.js';
import { Recorder } from './recorder.js';
import { SessionIds } from './session-ids.js';
import { journalId } from './stored-ids.js';

/** The conversations of one connection, by the client's ids. */
export class Conversations {
  readonly ids: SessionIds;
  readonly #store: HistoryStore;
  readonly #open = new Map<string, Conversation>();
  #briefing?: string;

  constructor(store: HistoryStore) {
    [this.#store, this.ids] = [store, new SessionIds(store)];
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
      const recorder = new Recorder(this.#store, {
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
