import fs from 'node:fs';
import type { SessionFolder } from '../../sessions/session.js';
import { openToRead } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { loadCache, saveCache } from './cache.js';
import { journalAt, journalsOf } from './files.js';
import { idOf, type JournalRecord } from './format.js';
import { HashFile } from './hash-file.js';
import { readRecords } from './reader.js';
import { observe, type ReplyState } from './replies.js';
import type { Damage, JournalFile } from './types.js';

interface StoredIdIndex extends ReplyState {
  conversation: string;
  /** How far each journal has been read, by its path. */
  files: Record<string, { fileId: string; offset: number }>;
  /** Whether every session has been searched for journals, and not only the active one. */
  thorough: boolean;
  indexBytes: number;
  /** The streamed message that was begun last. */
  streaming?: { id: string; at: string };
}

/**
 * The ids that a conversation holds, so that an append need not read its journals. It is stored as a JSON file and
 * a file of 8-byte hashes. It is updated only by reading journals, so after a crash it may lack an id but never
 * holds one that was not written.
 */
export class MessageIdIndex {
  readonly #workspace: Workspace;
  readonly #base: string;
  readonly #onDamage: (damage: Damage) => void;
  #state: StoredIdIndex;
  #index: HashFile;

  constructor(workspace: Workspace, conversation: string, base: string, onDamage: (damage: Damage) => void) {
    [this.#workspace, this.#base, this.#onDamage] = [workspace, base, onDamage];
    const stored = loadCache<StoredIdIndex>(base);
    const usable =
      stored?.conversation === conversation &&
      stored.files &&
      HashFile.holds(`${base}.ids`, stored.indexBytes);
    this.#state = usable ? stored : { conversation, files: {}, thorough: false, indexBytes: 0, awaited: [] };
    this.#index = new HashFile(`${base}.ids`, this.#state.indexBytes);
  }

  get replies(): ReplyState {
    return this.#state;
  }

  /** When a streamed message began. Its later fragments must go to the same journal as the first. */
  beginningOf(id: string): string | undefined {
    return this.#state.streaming?.id === id ? this.#state.streaming.at : undefined;
  }

  /** Call before a write. It deletes a stored index that does not list this journal, which a crash would leave incomplete. */
  expectWrite(path: string): void {
    if (!this.#state.files[path]) fs.rmSync(`${this.#base}.json`, { force: true });
  }

  /** Reads what is new in the known journals, and in those of `session`; if `thorough`, in any session. */
  catchUp(session: SessionFolder | undefined, thorough: boolean): void {
    const known = Object.entries(this.#state.files).map(([path, { fileId, offset }]) => {
      const file = journalAt(path);
      return file?.fileId === fileId && file.size >= offset ? file : undefined;
    });
    const intact = known.every((file) => file !== undefined);
    const { conversation, promptedAfter } = this.#state;
    if (!intact || (thorough && !this.#state.thorough)) {
      this.#state = { conversation, promptedAfter, files: {}, thorough: true, indexBytes: 0, awaited: [] };
      this.#index = new HashFile(`${this.#base}.ids`, 0);
      for (const file of journalsOf(this.#workspace, conversation)) this.read(file);
      return;
    }
    const nearby = known.length > 0 ? [] : journalsOf(this.#workspace, conversation, [session]);
    for (const file of [...known, ...nearby]) this.read(file);
  }

  read(file: JournalFile): void {
    const place = this.#state.files[file.path] ?? { fileId: file.fileId, offset: 0 };
    this.#state.files[file.path] = place;
    if (place.offset === file.size) return;
    const stored = this.#state;
    const hashes: string[] = [];
    const descriptor = openToRead(file.path);
    const onDamage = (damage: Omit<Damage, 'path'>): void => this.#onDamage({ path: file.path, ...damage });
    function* records(): Generator<JournalRecord> {
      for (const { record, end } of readRecords(descriptor, place.offset, onDamage)) {
        const id = idOf(record);
        if ('begin' in record) stored.streaming = { id: record.begin, at: record.at };
        if (id) hashes.push(quickHash(id));
        place.offset = end;
        yield record;
      }
    }
    try {
      observe(stored, records());
    } finally {
      fs.closeSync(descriptor);
    }
    this.#index.add(hashes);
  }

  /** Those of `messages` that the conversation lacks, each once. */
  lacking<T extends { id: string }>(messages: T[]): T[] {
    const asked = new Map<string, T>();
    for (const message of messages) {
      const hash = quickHash(message.id);
      if (!asked.has(hash)) asked.set(hash, message);
    }
    this.#index.removeKnown(asked);
    return [...asked.values()];
  }

  save(): void {
    // A rebuilt hash file must not be read with the previous index's length.
    if (this.#state.indexBytes === 0) fs.rmSync(`${this.#base}.json`, { force: true });
    this.#state.indexBytes = this.#index.save();
    saveCache(this.#base, this.#state);
  }
}
