// The last seen version of every file in a checkout: a git index, and a journal of later updates to it, so that
// one edit costs one appended line however large the checkout is. Each journal line is JSON, and begins with its
// newline, so that a line which was cut short spoils no other.
import fs from 'node:fs';
import path from 'node:path';
import { parseObject } from '../../lib/json.js';
import { ifPresent, removeFile, rename, statOf, viaTemporary } from '../../workspace/files.js';
import type { Step } from '../rules/attribution.js';
import type { Version } from '../rules/change.js';
import { type IndexEntry, IndexFile, type IndexUpdates, isCurrent, versionIn } from './index-file.js';
import type { ChangeRecord } from './location.js';
import { dropScanState } from './scan-state.js';

/** Every reader goes through the whole journal, so past this size it is folded into the index. */
const MOST_JOURNAL_BYTES = 128 * 1024;
const MOST_CACHED = 4;
const NEWLINE = 10;

export interface SnapshotUpdate {
  entries: IndexUpdates;
  /** Replaces the held steps. Undefined leaves them as they are. */
  held?: Step[];
}

interface JournalLine {
  /** Names the transaction that this line commits. */
  token?: string;
  /** A name and its entry in base64, or a name alone for a file that is gone. */
  entries?: [name: string, entry?: string][];
  held?: Step[];
}

interface Loaded {
  /** Tells the index file from any that replaces it. */
  stamp?: string;
  index?: IndexFile;
  /** The part of the journal that has been applied to `updates` and `held`. */
  journal: Buffer;
  updates: Map<string, IndexEntry | undefined>;
  held: Step[];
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

  /** Every version that it refers to, those of the held steps included. */
  versions(): Version[] {
    const present = this.namesUnder('').map((name) => this.version(name));
    const held = this.held.flatMap(({ before, after }) => [before, after]);
    return [...present, ...held].filter((version) => version !== undefined);
  }

  private *namesInside(folder: string): Generator<string> {
    const prefix = folder === '' ? '' : `${folder}/`;
    for (const name of this.index.names(prefix)) if (!this.updates.has(name)) yield name;
    for (const [name, entry] of this.updates) if (entry && name.startsWith(prefix)) yield name;
  }
}

function indexFile({ local }: Pick<ChangeRecord, 'local'>): string {
  return path.join(local, 'index');
}

function journalFile({ local }: Pick<ChangeRecord, 'local'>): string {
  return path.join(local, 'journal');
}

function readJournal(record: Pick<ChangeRecord, 'local'>): Buffer {
  const file = journalFile(record);
  return (statOf(file) && ifPresent(() => fs.readFileSync(file))) ?? Buffer.alloc(0);
}

function load(record: ChangeRecord): Loaded {
  const stats = statOf(indexFile(record));
  const stamp = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  let loaded = cache.get(record.local);
  cache.delete(record.local);
  if (!loaded || loaded.stamp !== stamp) {
    const bytes = stats && ifPresent(() => fs.readFileSync(indexFile(record)));
    loaded = withoutJournal(stamp, bytes && IndexFile.parse(bytes));
  }
  if (!loaded.index) return loaded;

  const journal = readJournal(record);
  if (!journal.subarray(0, loaded.journal.length).equals(loaded.journal))
    loaded = withoutJournal(stamp, loaded.index);
  applyJournal(loaded, journal);
  cache.set(record.local, loaded);
  for (const oldest of [...cache.keys()].slice(0, -MOST_CACHED)) cache.delete(oldest);
  return loaded;
}

function withoutJournal(stamp: string | undefined, index: IndexFile | undefined): Loaded {
  return { stamp, index, journal: Buffer.alloc(0), updates: new Map(), held: [] };
}

function applyJournal(loaded: Loaded, journal: Buffer): void {
  for (let start = loaded.journal.length; start < journal.length; ) {
    const next = journal.indexOf(NEWLINE, start + 1);
    const end = next < 0 ? journal.length : next;
    const line = parseObject(journal.toString('utf8', start, end)) as JournalLine | undefined;
    start = end;
    if (!line) continue;
    for (const [name, entry] of line.entries ?? [])
      loaded.updates.set(name, entry ? Buffer.from(entry, 'base64') : undefined);
    loaded.held = line.held ?? loaded.held;
    loaded.journal = journal.subarray(0, end);
  }
}

/** Needs the lock. The update takes effect once its whole line is in the journal. */
export function appendToJournal(
  record: ChangeRecord,
  { entries, held }: SnapshotUpdate,
  token?: string,
): void {
  const line: JournalLine = {
    token,
    entries: [...entries].map(([name, entry]) => (entry ? [name, entry.toString('base64')] : [name])),
    held,
  };
  fs.appendFileSync(journalFile(record), `\n${JSON.stringify(line)}`);
}

export function journalHas(record: Pick<ChangeRecord, 'local'>, token: string): boolean {
  const lines = readJournal(record).toString().split('\n');
  return lines.some((line) => line.includes(token) && parseObject(line)?.token === token);
}

export function isJournalLong(record: ChangeRecord): boolean {
  return (statOf(journalFile(record))?.size ?? 0) > MOST_JOURNAL_BYTES;
}

/** Whether the index alone is the snapshot, as git needs for a listing. */
export function isCompact(record: ChangeRecord): boolean {
  const { index, updates } = load(record);
  return index !== undefined && updates.size === 0;
}

/**
 * Folds the journal into the index, and starts an empty index where there is none. Needs the lock. After a kill
 * half way, the journal is applied a second time, which changes nothing.
 */
export function compact(record: ChangeRecord): void {
  const { index, updates, held } = load(record);
  if (!index) {
    // With the state of the last scan, the next would take every file for a new one.
    dropScanState(record);
    removeFile(journalFile(record));
  }
  writeIndex(record, index, updates);
  if (held.length > 0) replace(journalFile(record), `\n${JSON.stringify({ held } satisfies JournalLine)}`);
  else removeFile(journalFile(record));
}

/** For many entries that belong to no change, which would only pass through the journal. Needs the lock. */
export function addToIndex(record: ChangeRecord, entries: IndexUpdates): void {
  if (!isCompact(record)) compact(record);
  writeIndex(record, load(record).index, entries);
}

function writeIndex(record: ChangeRecord, index: IndexFile | undefined, updates: IndexUpdates): void {
  cache.delete(record.local);
  replace(indexFile(record), (index ?? IndexFile.EMPTY).with(updates));
}

/** Not synced: after a power cut, a damaged snapshot is simply taken again. */
function replace(file: string, data: string | Buffer): void {
  viaTemporary(file, (temporary) => {
    fs.writeFileSync(temporary, data);
    rename(temporary, file);
  });
}
