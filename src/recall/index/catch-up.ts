import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { errnoOf } from '../../lib/errors.js';
import { termsOfPassage } from '../text/passages.js';
import type { IndexDatabase, Source } from './database.js';
import type { SourceFile } from './files.js';
import { IDS_A_LANE, passageId } from './ids.js';
import { type Reading, type ReadOptions, readFile, wasOnlyAppendedTo } from './read-file.js';

/** A kill loses at most this much indexing, and another caller waits for no more at a time. */
const BATCH_BYTES = 4 * 1024 * 1024;

/** In bytes of the files that have to be read. */
export interface IndexProgress {
  done: number;
  total: number;
}

export interface CatchUp extends ReadOptions {
  database: IndexDatabase;
  /** Runs one step on the database, waiting for other callers if need be. */
  retryWhileBusy<T>(step: () => T): Promise<T>;
  onProgress(progress: IndexProgress): void;
  onUnreadable(error: unknown): void;
  /** For an index that serves one question: its terms, and the sources that another index already has. */
  supplement?: { terms: Set<string>; kept: Map<string, Source>; lastId: number };
}

/** Brings the index up to date with `files`. Each batch looks afresh at what is indexed, so callers share the work. */
export async function catchUp(job: CatchUp, files: SourceFile[], known: Source[]): Promise<void> {
  const { database, retryWhileBusy } = job;
  const byName = new Map(known.map((source) => [source.name, source]));
  // Oldest first, so that higher ids are on the whole more recent.
  const queue = files
    .filter(({ name, stamp }) => byName.get(name)?.stamp !== stamp)
    .sort((a, b) => a.modifiedMs - b.modifiedMs);
  const unread = ({ kind, name, size }: SourceFile): number =>
    Math.max(0, size - ((kind === 'message' && byName.get(name)?.offset) || 0));
  const total = queue.reduce((sum, file) => sum + unread(file), 0);
  for (let next = 0; next < queue.length; await yieldToOthers()) {
    job.onProgress({ done: total - queue.slice(next).reduce((sum, file) => sum + unread(file), 0), total });
    const start = next;
    next = await retryWhileBusy(() => database.write(() => indexBatch(job, queue, start, byName)));
  }
  if (queue.length > 0) job.onProgress({ done: total, total });
}

/** Drops what came from files that are gone. */
export async function dropMissing(job: CatchUp, files: SourceFile[], known: Source[]): Promise<void> {
  const { database } = job;
  const present = new Set(files.map(({ name }) => name));
  const missing = known.filter(({ name }) => !present.has(name));
  if (missing.length === 0) return;
  await job.retryWhileBusy(() =>
    database.write(() => {
      for (const source of missing.flatMap(({ name }) => database.source(name) ?? []))
        database.removeSource(source);
    }),
  );
}

/** Returns the place in `queue` of the first file that is not finished. */
function indexBatch(job: CatchUp, queue: SourceFile[], start: number, byName: Map<string, Source>): number {
  let [place, budget] = [start, BATCH_BYTES];
  let lastId = Math.max(job.database.lastSourceId(), job.supplement?.lastId ?? 0);
  const read: Source[] = [];
  for (let file = queue[place]; file && budget > 0; file = queue[place]) {
    const source = sourceToExtend(job, file, () => ++lastId);
    const from = source.offset;
    const reading = source.stamp === file.stamp ? undefined : tryToRead(job, file, from, budget);
    if (reading) read.push(addPassages(job, source, reading));
    byName.set(file.name, source);
    budget -= source.offset - from;
    if (reading?.finished === false) break;
    place++;
  }
  // Saved last, since FTS5 writes out its pending terms at each such statement.
  for (const source of read) job.database.saveSource(source);
  return place;
}

function sourceToExtend({ database, supplement }: CatchUp, file: SourceFile, newId: () => number): Source {
  const known = database.source(file.name);
  if (known && (known.stamp === file.stamp || wasOnlyAppendedTo(file, known))) return known;
  if (known) database.removeSource(known);
  const id = newId();
  const offset = (!known && supplement?.kept.get(file.name)?.offset) || 0;
  const { name } = file;
  return {
    id,
    name,
    stamp: '',
    offset,
    proof: '',
    conversation: null,
    agent: null,
    lastAt: '',
    speech: 0,
    output: 0,
  };
}

function tryToRead(job: CatchUp, file: SourceFile, from: number, bytes: number): Reading | undefined {
  try {
    return readFile(file, from, bytes, job);
  } catch (error) {
    if (!errnoOf(error)) throw error;
    job.onUnreadable(error);
    return undefined;
  }
}

function addPassages(
  { database, supplement }: CatchUp,
  source: Source,
  { passages, finished, ...position }: Reading,
): Source {
  for (const passage of passages) {
    if (source[passage.lane] === IDS_A_LANE) continue;
    const id = passageId(source.id, passage.lane, source[passage.lane]++);
    if (passage.at > source.lastAt) source.lastAt = passage.at;
    const all = termsOfPassage(passage);
    const terms = supplement ? [...supplement.terms].filter((term) => all.has(term)) : [...all];
    if (terms.length > 0) database.addPassage(id, passage, terms);
  }
  return Object.assign(source, position);
}
