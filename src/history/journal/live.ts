import { processStamp } from '../../workspace/files/process-stamp.js';
import { uniqueToken } from '../../workspace/files.js';
import { readForgotten } from '../forgotten/markers.js';
import { type JournalRecord, type StoredMessage, toStoredMessage } from './format.js';
import { SessionTimeline } from './session-timeline.js';
import type { ConversationInfo, HistoryStore, NewMessage } from './types.js';
import { JournalWriter } from './writer.js';

/** A message that is being said now. The journal gives it its id and time. To append under ids of your own, use `appendMessages`. */
export type LiveMessage = Omit<NewMessage, 'id' | 'at' | 'state'>;

const UNFINISHED_TURN = {
  role: 'system',
  kind: 'note',
  state: 'interrupted',
  text: 'The turn did not end.',
} as const;

/**
 * Records a conversation as it happens. Each call is one unsynced write, which readers see at once and which
 * outlives the process; `endTurn` waits for the disk. A message goes to the session that is active as it
 * begins. Every method throws if the write fails, and does nothing under `"history": false`.
 */
export class LiveJournal {
  #writer?: JournalWriter;
  /** The message being streamed. `held` is the end of its text, if that has not been written yet. */
  #open?: { id: string; key: string; held: string };

  constructor(
    private readonly store: HistoryStore,
    private readonly info: ConversationInfo,
  ) {}

  /** Records the conversation before it has a turn. It can then be loaded by id, but is never the latest. */
  create(): void {
    if (this.store.config.history) this.#currentWriter().sync();
  }

  /** Adds a whole message, and ends the one being streamed. */
  append(message: LiveMessage): void {
    if (!this.store.config.history) return;
    this.#begin(this.#saidNow(message));
  }

  /**
   * Adds a fragment. Fragments in a row with the same role, kind and `key` (the protocol's message id, if it
   * has one) are read as one message. If this process dies first, readers mark that message interrupted.
   */
  stream(fragment: LiveMessage, key = ''): void {
    if (!this.store.config.history || fragment.text === '') return;
    const wholeKey = `${fragment.role} ${fragment.kind} ${key}`;
    const open = this.#open?.key === wholeKey && this.#writer?.isCurrent() ? this.#open : undefined;
    const { text, held } = this.#withoutForgotten((open?.held ?? '') + fragment.text);
    if (open) {
      if (text) this.#writer?.write([{ more: open.id, text }]);
      open.held = held;
      return;
    }
    const { id, ...said } = this.#saidNow({ ...fragment, text });
    this.#begin({ begin: id, writer: processStamp(), ...said });
    this.#open = { id, key: wholeKey, held };
  }

  /** Ends the message being streamed, and syncs. An interrupted turn is marked on it, or else by a note. */
  endTurn({ interrupted = false } = {}): void {
    if (!this.store.config.history) return;
    if (interrupted && !this.#open) this.append(UNFINISHED_TURN);
    this.#endMessage(interrupted ? 'interrupted' : undefined);
    this.#writer?.sync();
  }

  /** Syncs and releases the file. A message still being streamed is marked interrupted. */
  close(): void {
    try {
      this.#endMessage('interrupted');
      this.#writer?.sync();
    } finally {
      this.#writer?.close();
      this.#writer = undefined;
    }
  }

  /** A forgotten text can arrive in pieces, so the end that could be the start of one waits for the next fragment. */
  #withoutForgotten(given: string): { text: string; held: string } {
    const { blank, longest } = readForgotten(this.store.workspace);
    const [blanked, cut] = [blank(given), Math.max(0, given.length - longest)];
    return { text: blanked.slice(0, cut), held: blanked.slice(cut) };
  }

  #saidNow(message: LiveMessage): StoredMessage {
    return toStoredMessage(message, { id: uniqueToken(), at: this.store.now().toISOString() });
  }

  #begin(record: JournalRecord): void {
    this.#endMessage();
    this.#currentWriter().write([record]);
  }

  #endMessage(state?: 'interrupted'): void {
    if (!this.#open) return;
    const { id, held } = this.#open;
    // With a piece id it is read once, even if a write that failed half-way is repeated.
    const rest = held ? [{ more: id, piece: `${id} rest`, text: held }] : [];
    this.#writer?.write([...rest, { end: id, state }]);
    this.#open = undefined;
  }

  #currentWriter(): JournalWriter {
    const session = new SessionTimeline(this.store.workspace, this.info).sessionNow(this.store.now());
    if (this.#writer && this.#writer.session?.path === session?.path && this.#writer.isCurrent()) {
      return this.#writer;
    }
    this.close();
    this.#writer = new JournalWriter(this.store, this.info, session, this.store.now().toISOString());
    return this.#writer;
  }
}
