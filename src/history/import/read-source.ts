import fs from 'node:fs';
import { DATABASE_FORMATS } from '../../hosts/histories.js';
import { bytesAt } from '../../workspace/descriptors.js';
import { withOpenFile } from '../../workspace/files.js';
import { cachePath, loadCache, saveCache } from '../journal/cache.js';
import type { HistoryStore } from '../journal/types.js';
import { readRecordFile } from './read-file.js';
import { formatOf, tablesOf, withDatabase } from './sqlite.js';
import { describeThread, type ImportOptions, type ReadResult, TurnBatcher } from './turn-batcher.js';

const SQLITE_MAGIC = 'SQLite format 3\0';

/**
 * Journals what is new in one transcript or database, whose format is told by its content.
 * Undefined if the file is gone or, given `inode`, if another has taken its name.
 */
export function readSource(
  store: HistoryStore,
  file: string,
  rules: ImportOptions,
  inode?: number,
): ReadResult | undefined {
  return withOpenFile(file, (descriptor): ReadResult | undefined => {
    const stats = fs.fstatSync(descriptor);
    if (inode !== undefined && stats.ino !== inode) return undefined;
    if (!stats.isFile()) return { verdict: 'unknown', added: new Map() };
    const isDatabase = bytesAt(descriptor, 0, SQLITE_MAGIC.length).toString('latin1') === SQLITE_MAGIC;
    return isDatabase ? readDatabase(store, file, rules) : readRecordFile(store, file, descriptor, rules);
  });
}

interface DatabaseCursor {
  path: string;
  /** The version up to which each conversation is in the journal. */
  versions: [id: string, version: string][];
}

/** Journals what is new in an SQLite database, and only then moves its cursor. */
function readDatabase(store: HistoryStore, file: string, rules: ImportOptions): ReadResult {
  return withDatabase(file, (query): ReadResult => {
    const tables = tablesOf(query);
    const format = formatOf(tables, DATABASE_FORMATS);
    if (!format) return { verdict: tables.length === 0 ? 'pending' : 'unknown', added: new Map() };

    const base = cachePath(store.workspace, 'cursors', file);
    const cursor = rules.afresh ? undefined : loadCache<DatabaseCursor>(base);
    const versions = new Map(cursor?.path === file ? cursor.versions : []);
    const batcher = new TurnBatcher(store, rules, format.timed, store.now());
    const threads = format.threads(query).filter((thread) => rules.accepts?.(thread) !== false);
    const changed = threads.filter(({ id, version }) => versions.get(id) !== version);
    for (const thread of changed) {
      const info = describeThread(format.source, thread);
      for (const turn of format.turns(query, thread.id, versions.get(thread.id))) {
        batcher.add(info, turn);
        if (batcher.isFull) batcher.flush();
      }
      versions.set(thread.id, thread.version);
    }
    batcher.flush();
    if (changed.length > 0) saveCache(base, { path: file, versions: [...versions] } satisfies DatabaseCursor);
    return { verdict: threads.length === 0 && rules.accepts ? 'foreign' : 'read', added: batcher.added };
  });
}
