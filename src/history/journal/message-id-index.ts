import fs from 'node:fs';
import type { SessionFolder } from '../../sessions/session.js';
import { closing } from '../../workspace/descriptors.js';
import { openToRead, openToWrite, readBytes } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { loadCache, saveCache } from './cache.js';
import { damageReporter } from './damage.js';
import { journalAt, journalsOf } from './files.js';
import { idOf, type JournalRecord } from './format.js';
import { readRecords } from './reader.js';
import { type ReplyState, trackReplies } from './replies.js';
import type { Damage, HistoryStore, JournalFile } from './types.js';

const HASH_BYTES = 8;

interface IndexState extends ReplyState {
  conversation: string;
  /** How far each journal has been read, by its path. */
  files: Record<string, { fileId: string; offset: number }>;
  /** Whether every session has been searched for journals, and not only the active one. */
  thorough: boolean;
  /** How much of the hash file is valid. A crash can leave more. */
  indexBytes: number;
  /** The streamed message that was begun last. Its later fragments must go to the same journal as its first. */
  streaming?: { id: string; at: string };
}

/**
 * The ids that a conversation holds, so that an append need not read its journals. It is stored as a JSON file and
 * a file of 8-byte hashes. It is updated only by reading journals, so after a crash it may lack an id but never
 * holds one that was not written.
 */
export class MessageIdIndex {
  state: IndexState;
  #hashes: Buffer;
  readonly #onDamage: (damage: Damage) => void;

  constructor(
    private readonly store: HistoryStore,
    conversation: string,
    private readonly base: string,
  ) {
    const stored = loadCache<IndexState>(base);
    const hashes = readBytes(`${base}.ids`) ?? Buffer.alloc(0);
    const isUsable =
      stored?.conversation === conversation && stored.files && stored.indexBytes <= hashes.length;
    this.state = isUsable ? stored : { conversation, files: {}, thorough: false, indexBytes: 0, awaited: [] };
    this.#hashes = hashes.subarray(0, this.state.indexBytes);
    this.#onDamage = damageReporter(store, { record: true });
  }

  /** Call before a write. It deletes a stored index that does not list this journal, which a crash would leave incomplete. */
  expectWrite(path: string): void {
    if (!this.state.files[path]) fs.rmSync(`${this.base}.json`, { force: true });
  }

  /** Reads what is new in the known journals, and in those of `session`; if `thorough`, in any session. */
  catchUp(session: SessionFolder | undefined, thorough: boolean): void {
    const { conversation, promptedAfter, files } = this.state;
    const known = Object.entries(files).flatMap(([path, { fileId, offset }]) => {
      const file = journalAt(path);
      return file?.fileId === fileId && file.size >= offset ? file : [];
    });
    if (known.length < Object.keys(files).length || (thorough && !this.state.thorough)) {
      this.state = { conversation, promptedAfter, files: {}, thorough: true, indexBytes: 0, awaited: [] };
      this.#hashes = Buffer.alloc(0);
      for (const file of journalsOf(this.store.workspace, conversation)) this.read(file);
      return;
    }
    const journals = known.length > 0 ? known : journalsOf(this.store.workspace, conversation, [session]);
    for (const file of journals) this.read(file);
  }

  read(file: JournalFile): void {
    const hashes: string[] = [];
    trackReplies(this.state, this.#unreadRecords(file, hashes));
    if (hashes.length > 0) this.#hashes = Buffer.concat([this.#hashes, Buffer.from(hashes.join(''), 'hex')]);
  }

  /** Those of `messages` that the conversation lacks, each once. */
  lacking<T extends { id: string }>(messages: T[]): T[] {
    if (messages.length === 0) return [];
    const asked = new Map<string, T>();
    for (const message of messages) {
      const hash = quickHash(message.id);
      if (!asked.has(hash)) asked.set(hash, message);
    }
    // Comparing the first four bytes as a number avoids making a string of every stored hash.
    const prefixes = new Set([...asked.keys()].map((hash) => Number.parseInt(hash.slice(0, 8), 16) | 0));
    const stored = this.#hashes;
    for (let at = 0; at < stored.length; at += HASH_BYTES)
      if (prefixes.has(stored.readInt32BE(at))) asked.delete(stored.toString('hex', at, at + HASH_BYTES));
    return [...asked.values()];
  }

  save(): void {
    const { indexBytes } = this.state;
    // A rebuilt hash file must not be read with the previous index's length.
    if (indexBytes === 0) fs.rmSync(`${this.base}.json`, { force: true });
    closing(openToWrite(`${this.base}.ids`, 'a'), (descriptor) => {
      if (fs.fstatSync(descriptor).size > indexBytes) fs.truncateSync(`${this.base}.ids`, indexBytes);
      fs.writeFileSync(descriptor, this.#hashes.subarray(indexBytes));
    });
    this.state.indexBytes = this.#hashes.length;
    saveCache(this.base, this.state);
  }

  /** Adds the hash of each id that it meets to `hashes`. */
  *#unreadRecords({ path, fileId, size }: JournalFile, hashes: string[]): Generator<JournalRecord> {
    const place = this.state.files[path] ?? { fileId, offset: 0 };
    this.state.files[path] = place;
    if (place.offset === size) return;
    const descriptor = openToRead(path);
    try {
      for (const { record, end } of readRecords(descriptor, place.offset, (at) =>
        this.#onDamage({ path, ...at }),
      )) {
        const id = idOf(record);
        if (id) hashes.push(quickHash(id));
        if ('begin' in record) this.state.streaming = { id: record.begin, at: record.at };
        place.offset = end;
        yield record;
      }
    } finally {
      fs.closeSync(descriptor);
    }
  }
}
