import { setTimeout as sleep } from 'node:timers/promises';
import { readForgotten } from '../../history/forgotten/markers.js';
import { damageReporter } from '../../history/journal/damage.js';
import { errnoOf, GuardError, messageOf } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { isMissing, lstatOf } from '../../workspace/files.js';
import { sqliteFailure } from '../../workspace/sqlite.js';
import type { Store } from '../../workspace/store.js';
import { purgeRecallIndex } from '../purge.js';
import { type CatchUp, catchUp, dropMissing, type IndexProgress } from './catch-up.js';
import { IndexDatabase, type Source } from './database.js';
import { listSourceFiles, type SourceFile } from './files.js';
import { createIndexFile, indexFile, isOurs } from './location.js';
import { wasOnlyAppendedTo } from './read-file.js';

/** A caller that holds the index this long without changing it has been stopped, and is not waited for. */
const PATIENCE_MS = 10_000;
const ATTEMPTS = 3;

/** A database, with those of its sources that stand for a file of the workspace. */
export interface IndexView {
  database: IndexDatabase;
  sources: (Source & { file: SourceFile })[];
}

export interface IndexRequest<T> {
  /** All that `use` will look up. */
  terms: Set<string>;
  onProgress(progress: IndexProgress): void;
  use(views: IndexView[]): T;
}

/**
 * Runs `use` on an index that is up to date. A damaged one is built again, and one that was deleted meanwhile is
 * started over. Where none can be written, what the stored one lacks is read into memory for this question.
 */
export async function withIndex<T>(store: Store, request: IndexRequest<T>): Promise<T> {
  const file = indexFile(store.workspace);
  const job = jobFor(store, file, request);
  let failure: unknown;
  for (let attempt = 0; attempt < ATTEMPTS && sqliteFailure(failure) !== 'busy'; attempt++) {
    try {
      if (sqliteFailure(failure) === 'corrupt') purgeRecallIndex(store.workspace);
      return await useStored(store, file, job, request);
    } catch (error) {
      if (!sqliteFailure(error) && !errnoOf(error) && !(error instanceof GuardError && error.code === 'io'))
        throw error;
      failure = error;
    }
  }
  store.notify({
    kind: 'warning',
    message: `The index cannot be updated from here (${oneLine(messageOf(failure), 200)}), so what it lacks is read for this question alone.`,
  });
  try {
    if (isOurs(file)) return await useMemory(store, job, request, file);
  } catch (error) {
    if (!sqliteFailure(error)) throw error;
  }
  return useMemory(store, job, request);
}

type Job = Omit<CatchUp, 'database'>;

async function useStored<T>(store: Store, file: string, job: Job, { use }: IndexRequest<T>): Promise<T> {
  const files = listSourceFiles(store.workspace, job.onUnreadable);
  // A folder that has no history is left as it is.
  if (files.length === 0 && !isOurs(file)) return use([]);
  if (!isOurs(file)) createIndexFile(store.workspace, file);
  const database = new IndexDatabase(file);
  try {
    const known = await job.retryWhileBusy(() => database.read(() => database.sources()));
    const stamps = new Map(files.map(({ name, stamp }) => [name, stamp]));
    if (known.length !== files.length || known.some(({ name, stamp }) => stamps.get(name) !== stamp)) {
      await dropMissing({ ...job, database }, files, known);
      await catchUp({ ...job, database }, files, known);
    }
    return await job.retryWhileBusy(() =>
      database.read(() => use([viewOf(database, database.sources(), files)])),
    );
  } finally {
    database.close();
  }
}

async function useMemory<T>(
  store: Store,
  job: Job,
  { terms, use }: IndexRequest<T>,
  file?: string,
): Promise<T> {
  const files = listSourceFiles(store.workspace, job.onUnreadable);
  const database = new IndexDatabase(':memory:');
  let stored: IndexDatabase | undefined;
  try {
    stored = file === undefined ? undefined : new IndexDatabase(file, { readOnly: true });
    const all = stored?.read(() => stored?.sources()) ?? [];
    const valid = viewOf(database, all, files).sources.filter(
      (source) => source.stamp === source.file.stamp || wasOnlyAppendedTo(source.file, source),
    );
    const kept = new Map(valid.map((source) => [source.name, source]));
    const lastId = all.reduce((last, { id }) => Math.max(last, id), 0);
    await catchUp({ ...job, database, supplement: { terms, kept, lastId } }, files, valid);
    const views = [viewOf(database, database.sources(), files)];
    if (!stored) return use(views);
    const older = { database: stored, sources: valid };
    return stored.read(() => use([older, ...views]));
  } finally {
    database.close();
    stored?.close();
  }
}

function viewOf(database: IndexDatabase, sources: Source[], files: SourceFile[]): IndexView {
  const byName = new Map(files.map((file) => [file.name, file]));
  const present: IndexView['sources'] = [];
  for (const source of sources) {
    const file = byName.get(source.name);
    if (file) present.push(Object.assign(source, { file }));
  }
  return { database, sources: present };
}

function jobFor(store: Store, file: string, { onProgress }: IndexRequest<unknown>): Job {
  let warned = false;
  return {
    onProgress,
    onDamage: damageReporter(store),
    blankForgotten: (text) => readForgotten(store.workspace).blank(text),
    onUnreadable(error) {
      if (warned || isMissing(error)) return;
      warned = true;
      const message = `Part of the history cannot be read, and was not searched: ${oneLine(messageOf(error), 400)}`;
      store.notify({ kind: 'warning', message });
    },
    retryWhileBusy: (step) => retryWhileBusy(file, step),
  };
}

async function retryWhileBusy<T>(file: string, step: () => T): Promise<T> {
  let seen = { changedMs: -1, since: 0 };
  for (;;) {
    try {
      return step();
    } catch (error) {
      if (sqliteFailure(error) !== 'busy') throw error;
      const changedMs = lstatOf(file)?.mtimeMs ?? 0;
      if (changedMs !== seen.changedMs) seen = { changedMs, since: performance.now() };
      else if (performance.now() - seen.since > PATIENCE_MS) throw error;
    }
    await sleep(Math.random() * 50);
  }
}
