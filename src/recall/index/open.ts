import { setTimeout as sleep } from 'node:timers/promises';
import { damageReporter } from '../../history/journal/damage.js';
import { errnoOf, GuardError, messageOf } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { isMissing, lstatOf } from '../../workspace/files.js';
import { sqliteFailure } from '../../workspace/sqlite.js';
import type { Store } from '../../workspace/store.js';
import { purgeRecallIndex } from '../purge.js';
import { type CatchUp, catchUp } from './catch-up.js';
import { IndexDatabase, type Source } from './database.js';
import { listSourceFiles, type SourceFile } from './files.js';
import { createIndexFile, indexFile, isOurs } from './location.js';
import { wasOnlyAppendedTo } from './read-file.js';

/** A caller that holds the index this long without changing it has been stopped, and is not waited for. */
const PATIENCE_MS = 10_000;
const ATTEMPTS = 3;
const MEGABYTE = 1024 * 1024;

/** A database, with those of its sources that stand for a file of the workspace. */
export interface IndexView {
  database: IndexDatabase;
  sources: (Source & { file: SourceFile })[];
}

type Use<T> = (views: IndexView[]) => T;

/**
 * Runs `use` on an index that is up to date. A damaged one is built again, and one that was deleted meanwhile is
 * started over. Where none can be written, what the stored one lacks is read into memory, for `terms` alone.
 */
export async function withIndex<T>(store: Store, terms: Set<string>, use: Use<T>): Promise<T> {
  const file = indexFile(store.workspace);
  const job = jobFor(store, file);
  let failure: unknown;
  for (let attempt = 0; attempt < ATTEMPTS && sqliteFailure(failure) !== 'busy'; attempt++) {
    try {
      if (sqliteFailure(failure) === 'corrupt') purgeRecallIndex(store.workspace);
      return await useStored(job, file, use);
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
    if (isOurs(file)) return await useMemory(job, terms, use, file);
  } catch (error) {
    if (!sqliteFailure(error)) throw error;
  }
  return useMemory(job, terms, use);
}

async function useStored<T>(job: CatchUp, file: string, use: Use<T>): Promise<T> {
  const files = listSourceFiles(job.workspace, job.onUnreadable);
  // A folder that has no history is left as it is.
  if (files.length === 0 && !isOurs(file)) return use([]);
  if (!isOurs(file)) createIndexFile(job.workspace, file);
  const database = new IndexDatabase(file);
  const read = <R>(work: () => R): Promise<R> => job.retryWhileBusy(() => database.read(work));
  try {
    await catchUp(database, job, files, await read(() => database.sources()));
    return await read(() => use([viewOf(database, files)]));
  } finally {
    database.close();
  }
}

async function useMemory<T>(job: CatchUp, terms: Set<string>, use: Use<T>, file?: string): Promise<T> {
  const files = listSourceFiles(job.workspace, job.onUnreadable);
  const stored = new IndexDatabase(file ?? ':memory:', { readOnly: true });
  const database = new IndexDatabase(':memory:');
  try {
    const all = stored.read(() => stored.sources());
    const valid = viewOf(stored, files, all).sources.filter(
      (source) => source.stamp === source.file.stamp || wasOnlyAppendedTo(source.file, source),
    );
    const kept = new Map(valid.map((source) => [source.name, source]));
    const lastId = all.reduce((last, { id }) => Math.max(last, id), 0);
    await catchUp(database, { ...job, supplement: { terms, kept, lastId } }, files, valid);
    return stored.read(() => use([{ database: stored, sources: valid }, viewOf(database, files)]));
  } finally {
    database.close();
    stored.close();
  }
}

function viewOf(database: IndexDatabase, files: SourceFile[], all = database.sources()): IndexView {
  const byName = new Map(files.map((file) => [file.name, file]));
  const sources = all.flatMap((source) => {
    const file = byName.get(source.name);
    return file ? Object.assign(source, { file }) : [];
  });
  return { database, sources };
}

function jobFor(store: Store, file: string): CatchUp {
  let warned = false;
  return {
    workspace: store.workspace,
    onDamage: damageReporter(store),
    onProgress(doneBytes, totalBytes) {
      const total = Math.ceil(totalBytes / MEGABYTE);
      const done = doneBytes < totalBytes ? Math.floor(doneBytes / MEGABYTE) : total;
      store.notify({ kind: 'progress', message: 'Indexing the history', done, total, unit: 'MB' });
    },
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
