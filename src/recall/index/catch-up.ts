import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { errnoOf } from '../../lib/errors.js';
import { termsOfPassage } from '../text/passages.js';
import { IDS_PER_LANE, type IndexDatabase, passageId, type Source } from './database.js';
import type { SourceFile } from './files.js';
import { type ReadOptions, readFile, wasOnlyAppendedTo } from './read-file.js';

/** A kill loses at most this much indexing, and another caller waits for no more at a time. */
const BATCH_BYTES = 4 * 1024 * 1024;
const UNREAD = { stamp: '', proof: '', conversation: null, agent: null, lastAt: '', speech: 0, output: 0 };

export interface CatchUp extends ReadOptions {
  /** Runs one step on the database, waiting for other callers if need be. */
  retryWhileBusy<T>(step: () => T): Promise<T>;
  /** In bytes of the files that have to be read. */
  onProgress(done: number, total: number): void;
  onUnreadable(error: unknown): void;
  /** For an index that serves one question: its terms, and the sources that another index already has. */
  supplement?: { terms: Set<string>; kept: Map<string, Source>; lastId: number };
}

/** Brings the index up to date with `files`. Each batch looks afresh at what is indexed, so callers share the work. */
export async function catchUp(
  database: IndexDatabase,
  job: CatchUp,
  files: SourceFile[],
  known: Source[],
): Promise<void> {
  const write = <T>(work: () => T): Promise<T> => job.retryWhileBusy(() => database.write(work));
  const present = new Set(files.map(({ name }) => name));
  const missing = known.filter(({ name }) => !present.has(name));
  if (missing.length > 0)
    await write(() => {
      for (const source of missing.flatMap(({ name }) => database.source(name) ?? []))
        database.removeSource(source);
    });

  const byName = new Map(known.map((source) => [source.name, source]));
  // Oldest first, so that higher ids are on the whole more recent.
  let queue = files
    .filter(({ name, stamp }) => byName.get(name)?.stamp !== stamp)
    .sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs);
  const unreadIn = ({ kind, name, stats }: SourceFile): number =>
    Math.max(0, stats.size - ((kind === 'message' && byName.get(name)?.offset) || 0));
  const unread = (): number => queue.reduce((sum, file) => sum + unreadIn(file), 0);
  const total = unread();
  if (queue.length === 0) return;
  while (queue.length > 0) {
    job.onProgress(total - unread(), total);
    queue = await write(() => indexBatch(database, job, queue, byName));
    await yieldToOthers();
  }
  job.onProgress(total, total);
}

/** Returns the files of `queue` that are not finished. */
function indexBatch(
  database: IndexDatabase,
  job: CatchUp,
  queue: SourceFile[],
  byName: Map<string, Source>,
): SourceFile[] {
  let [finished, budget] = [0, BATCH_BYTES];
  let lastId = Math.max(database.lastSourceId(), job.supplement?.lastId ?? 0);
  const sourceToExtend = (file: SourceFile): Source => {
    const known = database.source(file.name);
    if (known && (known.stamp === file.stamp || wasOnlyAppendedTo(file, known))) return known;
    if (known) database.removeSource(known);
    const offset = (!known && job.supplement?.kept.get(file.name)?.offset) || 0;
    return { ...UNREAD, id: ++lastId, name: file.name, offset };
  };
  const extended: Source[] = [];
  for (const file of queue) {
    if (budget <= 0) break;
    const source = sourceToExtend(file);
    const from = source.offset;
    const outcome = source.stamp === file.stamp ? 'skipped' : extend(database, job, source, file, budget);
    if (outcome !== 'skipped') extended.push(source);
    byName.set(file.name, source);
    budget -= source.offset - from;
    if (outcome === 'unfinished') break;
    finished++;
  }
  // Saved last, since FTS5 writes out its pending terms at each such statement.
  for (const source of extended) database.saveSource(source);
  return queue.slice(finished);
}

/** Indexes about `bytes` more of the file, and updates `source` to match. */
function extend(database: IndexDatabase, job: CatchUp, source: Source, file: SourceFile, bytes: number) {
  try {
    const { passages, finished, ...position } = readFile(file, source.offset, bytes, job);
    for (const passage of passages) {
      if (source[passage.lane] === IDS_PER_LANE) continue;
      const id = passageId(source.id, passage.lane, source[passage.lane]++);
      if (passage.at > source.lastAt) source.lastAt = passage.at;
      const all = termsOfPassage(passage);
      const terms = job.supplement ? [...job.supplement.terms].filter((term) => all.has(term)) : [...all];
      if (terms.length > 0) database.addPassage(id, passage, terms);
    }
    Object.assign(source, position);
    return finished ? 'finished' : 'unfinished';
  } catch (error) {
    if (!errnoOf(error)) throw error;
    job.onUnreadable(error);
    return 'skipped';
  }
}
