import fs from 'node:fs';
import { ifPresent, openToRead } from '../../workspace/files.js';
import type { HistoryStore } from '../journal/types.js';
import { readDatabase } from './read-database.js';
import { readRecordFile } from './read-file.js';
import { bytesAt } from './records.js';
import type { ImportOptions, ReadResult } from './turn-batcher.js';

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
  const descriptor = ifPresent(() => openToRead(file));
  if (descriptor === undefined) return undefined;
  try {
    const stats = fs.fstatSync(descriptor);
    if (inode !== undefined && stats.ino !== inode) return undefined;
    if (!stats.isFile()) return { verdict: 'unknown', added: new Map() };
    const isDatabase = bytesAt(descriptor, 0, SQLITE_MAGIC.length).toString('latin1') === SQLITE_MAGIC;
    return isDatabase ? readDatabase(store, file, rules) : readRecordFile(store, file, descriptor, rules);
  } finally {
    fs.closeSync(descriptor);
  }
}
