import { LiveJournal, type LiveMessage } from '../../history/journal/live.js';
import type { ConversationInfo, HistoryStore } from '../../history/journal/types.js';
import { messageOf } from '../../lib/errors.js';
import { plural } from '../../lib/text.js';

/** Fragments wait this long, or until there is this much, so that a fast stream costs few writes. */
const GATHER_MS = 20;
const GATHER_CHARACTERS = 64 * 1024;
const RETRY_MS = 1000;
/** The most to buffer while writes fail. Past this, entries are dropped so that the relay keeps running. */
const MAX_HELD_CHARACTERS = 16 * 1024 * 1024;
const ENTRY_OVERHEAD = 200;

type Entry =
  | { do: 'create' }
  | { do: 'append'; message: LiveMessage }
  | { do: 'stream'; message: LiveMessage; key: string }
  | { do: 'end'; interrupted: boolean };

/** Buffers writes to one conversation's journal. It never throws: a failed write is reported and retried. */
export class BufferedJournal {
  readonly #name: string;
  readonly #journal: LiveJournal;
  readonly #entries: Entry[] = [];
  #held = 0;
  #dropped = 0;
  #failure?: string;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly store: HistoryStore,
    info: ConversationInfo,
  ) {
    this.#name = info.conversation;
    this.#journal = new LiveJournal(store, info);
  }

  add(entry: Entry): void {
    if (!this.store.config.history) return;
    if (this.#held > MAX_HELD_CHARACTERS) this.#dropped++;
    else this.#hold(entry);
    const gathering = this.#failure ? true : entry.do === 'stream' && this.#held < GATHER_CHARACTERS;
    if (gathering) this.#timer ??= setTimeout(() => this.#write(), GATHER_MS);
    else this.#write();
    if (entry.do === 'end' && gathering) this.#write({ remind: true });
  }

  close(): void {
    this.#write();
    clearTimeout(this.#timer);
    if (!this.#failure) return;
    const lost = plural(this.#dropped + this.#entries.filter((entry) => 'message' in entry).length, 'piece');
    this.#warn(`NOT SAVED: ${lost} of conversation ${this.#name} could not be written: ${this.#failure}`);
  }

  #hold(entry: Entry): void {
    const last = this.#entries.at(-1);
    if (entry.do === 'stream' && last?.do === 'stream' && streamOf(last) === streamOf(entry)) {
      last.message.text += entry.message.text;
      this.#held += entry.message.text.length;
      return;
    }
    this.#entries.push(entry);
    this.#held += sizeOf(entry);
  }

  #write({ remind = false } = {}): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      for (let entry = this.#entries[0]; entry; entry = this.#entries[0]) {
        this.#apply(entry);
        this.#entries.shift();
        this.#held -= sizeOf(entry);
      }
    } catch (error) {
      const reason = messageOf(error);
      if (remind || !this.#failure)
        this.#warn(`Conversation ${this.#name} is NOT BEING SAVED, and is held in memory: ${reason}`);
      this.#failure = reason;
      this.#timer = setTimeout(() => this.#write(), RETRY_MS);
      return;
    }
    if (!this.#failure) return;
    const lost =
      this.#dropped > 0 ? `${plural(this.#dropped, 'piece')} of it could not be held` : 'nothing was lost';
    this.#warn(`Conversation ${this.#name} is being saved again, and ${lost}.`);
    [this.#failure, this.#dropped] = [undefined, 0];
  }

  #apply(entry: Entry): void {
    if (entry.do === 'append') this.#journal.append(entry.message);
    else if (entry.do === 'stream') this.#journal.stream(entry.message, entry.key);
    else {
      if (entry.do === 'create') this.#journal.create();
      else this.#journal.endTurn(entry);
      // An editor keeps many conversations on one connection, and an idle one needs no open file.
      this.#journal.close();
    }
  }

  #warn(message: string): void {
    this.store.notify({ kind: 'warning', message });
  }
}

function streamOf({ message, key }: Extract<Entry, { do: 'stream' }>): string {
  return `${message.role} ${message.kind} ${key}`;
}

function sizeOf(entry: Entry): number {
  return ENTRY_OVERHEAD + ('message' in entry ? entry.message.text.length : 0);
}
