// The last seen version of every file in a checkout: a git index, and a journal of later updates to it, so that
// one edit costs one appended line however large the checkout is. Each journal line is JSON, and begins with its
// newline, so that a line which was cut short spoils no other.
//
// A writer can be paused, lose the lock, and go on later. So a line counts only at the offset that its writer meant
// it for, and each index names a journal of its own.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { parseObject } from '../../lib/json.js';
import { ifPresent, listFolder, removeFile, rename, statOf } from '../../workspace/files.js';
import { stampOf, temporaryIn } from '../../workspace/paths.js';
import type { Step } from '../rules/attribution.js';
import type { FileEntry, Version } from '../rules/change.js';
import { MAX_FILE_BYTES } from '../rules/scope.js';
import { readRange } from './files.js';
import { type IndexEntry, IndexFile, type IndexUpdates, isCurrent, versionIn } from './index-file.js';
import { allCheckouts, type ChangeRecord } from './location.js';
import type { Lock } from './lock.js';
import { isUnread } from './objects.js';
import { dropScanState } from './scan-state.js';

/** Every reader goes through the whole journal, so past this size it is folded into the index. */
const MAX_JOURNAL_BYTES = 128 * 1024;
const MAX_CACHED = 4;
const NEWLINE = 10;

export interface SnapshotUpdate {
  entries: IndexUpdates;
  /** Replaces the held steps. Undefined leaves them as they are. */
  held?: Step[];
}

interface JournalLine {
  /** The length of the journal before this line. */
  at: number;
  /** Names the transaction that this line commits. */
  token?: string;
  /** A name and its entry in base64, or a name alone for a file that is gone. */
  entries?: [name: string, entry?: string][];
  held?: Step[];
}

interface Loaded {
  /** Tells the index file from any that replaces it. */
  stamp: string;
  index?: IndexFile;
  /** Changes with every write to the journal. */
  journalStamp: string;
  /** The last line that has been applied to `updates` and `held`. Reading goes on from there. */
  lastLine: { at: number; text: string };
  /** The length of the whole journal, which may end in a line that does not count. */
  length: number;
  updates: Map<string, IndexEntry | undefined>;
  held: Step[];
  lastToken?: string;
}

/** By checkout. Other processes write too, so each use checks an entry against the disk. */
const cache = new Map<string, Loaded>();

export class Snapshot {
  private readonly index: IndexFile;
  private readonly updates: IndexUpdates;
  /** Differences that the snapshot has and the log does not yet, because their calls are still running. */
  readonly held: Step[];
  /** There was no index, or a damaged one. */
  readonly isNew: boolean;

  constructor(record: ChangeRecord) {
    const { index, updates, held } = load(record);
    this.index = index ?? IndexFile.EMPTY;
    this.updates = updates;
    this.held = held;
    this.isNew = !index;
  }

  entry(name: string): IndexEntry | undefined {
    return this.updates.has(name) ? this.updates.get(name) : this.index.get(name);
  }

  version(name: string): Version | undefined {
    const entry = this.entry(name);
    return entry && versionIn(entry);
  }

  /** Whether the file's times prove that it still has its recorded version. */
  isCurrent(name: string, stats: fs.BigIntStats): boolean {
    const entry = this.entry(name);
    return entry !== undefined && isCurrent(entry, stats);
  }

  /** The names at or under a path; all for the empty one. */
  namesUnder(folder: string): string[] {
    return [...(folder !== '' && this.entry(folder) ? [folder] : []), ...this.namesInside(folder)];
  }

  hasFilesIn(folder: string): boolean {
    return !this.namesInside(folder).next().done;
  }

  /** The files of which a listing by git, which reads only the index, cannot be sure. */
  uncertainToGit(now: number): string[] {
    return [...this.index.dueForRefresh(now), ...this.updates.keys()];
  }

  /** The files that are listed without their bytes. */
  unreadFiles(): string[] {
    const names = new Set([...this.index.namesLargerThan(MAX_FILE_BYTES), ...this.updates.keys()]);
    return [...names].filter((name) => isUnread(this.version(name) ?? ''));
  }

  /** Every file, as if one change had added them all. */
  files(): FileEntry[] {
    return this.namesUnder('').map((name) => ({ path: name, after: this.version(name) }));
  }

  private *namesInside(folder: string): Generator<string> {
    const prefix = folder === '' ? '' : `${folder}/`;
    for (const name of this.index.names(prefix)) if (!this.updates.has(name)) yield name;
    for (const [name, entry] of this.updates) if (entry && name.startsWith(prefix)) yield name;
  }
}

export function allSnapshots(record: ChangeRecord): Snapshot[] {
  return allCheckouts(record).map((checkout) => new Snapshot(checkout));
}

function indexFile({ local }: ChangeRecord): string {
  return path.join(local, 'index');
}

function journalFile({ local }: ChangeRecord, generation: string): string {
  return path.join(local, `journal-${generation}`);
}

function load(record: ChangeRecord): Loaded {
  const stats = statOf(indexFile(record));
  const stamp = stampOf(stats);
  let loaded = cache.get(record.local);
  cache.delete(record.local);
  if (!loaded || loaded.stamp !== stamp) {
    const bytes = stats && ifPresent(() => fs.readFileSync(indexFile(record)));
    loaded = withoutJournal(stamp, bytes && IndexFile.parse(bytes));
  }
  if (!loaded.index) return loaded;

  loaded = withJournal(loaded, journalFile(record, loaded.index.generation));
  cache.set(record.local, loaded);
  for (const oldest of [...cache.keys()].slice(0, -MAX_CACHED)) cache.delete(oldest);
  return loaded;
}

function withoutJournal(stamp: string, index: IndexFile | undefined): Loaded {
  return {
    stamp,
    index,
    journalStamp: '',
    lastLine: { at: 0, text: '' },
    length: 0,
    updates: new Map(),
    held: [],
  };
}

/**
 * Reads only what is new. One hook loads the snapshot several times, and a buffer of the whole journal for each would
 * pile up in the hook server: V8 is slow to free them, and the C library then keeps the space.
 */
function withJournal(loaded: Loaded, file: string): Loaded {
  const stats = statOf(file);
  if (stampOf(stats) === loaded.journalStamp) return loaded;
  const { at: offset, text: known } = loaded.lastLine;
  const tail = readRange(file, offset, stats?.size ?? 0);
  const knownBytes = Buffer.byteLength(known);
  if (tail.toString('utf8', 0, knownBytes) !== known)
    return withJournal(withoutJournal(loaded.stamp, loaded.index), file);

  for (let start = knownBytes; start < tail.length; ) {
    const next = tail.indexOf(NEWLINE, start + 1);
    const end = next < 0 ? tail.length : next;
    const [at, text] = [offset + start, tail.toString('utf8', start, end)];
    const line = parseObject(text) as JournalLine | undefined;
    start = end;
    if (line?.at !== at) continue;
    for (const [name, entry] of line.entries ?? [])
      loaded.updates.set(name, entry ? Buffer.from(entry, 'base64') : undefined);
    loaded.held = line.held ?? loaded.held;
    loaded.lastToken = line.token;
    loaded.lastLine = { at, text };
  }
  loaded.length = offset + tail.length;
  loaded.journalStamp = stampOf(stats);
  return loaded;
}

/** The end of the journal as it is now. Take it before confirming the lock, and append to it afterwards. */
export function journalEnd(record: ChangeRecord): { append(update: SnapshotUpdate, token?: string): void } {
  const { index = IndexFile.EMPTY, length } = load(record);
  const file = journalFile(record, index.generation);
  return {
    append({ entries, held }, token) {
      const line: JournalLine = {
        at: length,
        token,
        entries: [...entries].map(([name, entry]) => (entry ? [name, entry.toString('base64')] : [name])),
        held,
      };
      fs.appendFileSync(file, `\n${JSON.stringify(line)}`);
    },
  };
}

/** Says whether a transaction has committed, and makes sure that it cannot from now on if it has not. */
export function settleTransaction(record: ChangeRecord, token: string): boolean {
  const { index } = load(record);
  // On a full disk, the transaction's own writer cannot append either.
  if (index) ignoringErrors(() => fs.appendFileSync(journalFile(record, index.generation), '\n'));
  return load(record).lastToken === token;
}

/** Held steps alone can fill a journal, and compacting would not shorten that. */
export function isJournalLong(record: ChangeRecord): boolean {
  const { length, updates } = load(record);
  return length > MAX_JOURNAL_BYTES && updates.size > 0;
}

/** Whether the index alone is the snapshot, as git needs for a listing. */
export function isCompact(record: ChangeRecord): boolean {
  const { index, updates } = load(record);
  return index !== undefined && updates.size === 0;
}

/**
 * Folds the journal and any further entries into the index, or starts an index where there is none. Nothing is
 * synced: after a power cut, a damaged snapshot is simply taken again.
 */
export function compact(record: ChangeRecord, lock: Lock, entries: IndexUpdates = new Map()): void {
  const { index, updates, held } = load(record);
  // Without an index the last scan's state must go too, or the next scan would log every file as new.
  if (!index) dropScanState(record);
  const journals = listFolder(record.local).filter(({ name }) => name.startsWith('journal-'));
  const generation = randomBytes(20).toString('hex');
  const first: JournalLine = { at: 0, held };
  if (held.length > 0) fs.writeFileSync(journalFile(record, generation), `\n${JSON.stringify(first)}`);
  const draft = temporaryIn(record.store);
  try {
    fs.writeFileSync(draft, (index ?? IndexFile.EMPTY).with(new Map([...updates, ...entries]), generation));
    lock.confirm();
    rename(draft, indexFile(record));
  } finally {
    removeFile(draft);
  }
  cache.delete(record.local);
  for (const { name } of journals) removeFile(path.join(record.local, name));
}
