import path from 'node:path';
import { type FileLock, withLockFile } from '../../workspace/files/lock-file.js';
import { rollBackPending } from './commit.js';
import type { ChangeRecord } from './location.js';

/** The wait is longer than a first snapshot, and well inside the time that hosts allow a hook. */
const TIMES = { waitMs: 12_000, staleMs: 60_000 };

export type Lock = Pick<FileLock, 'confirm'>;

/** Runs `work` as the store's only writer. It is synchronous and loads nothing, since every edit takes it. */
export function withLock<T>(record: ChangeRecord, work: (lock: Lock) => T): T {
  return withLockFile(path.join(record.store, 'lock'), TIMES, (lock) => {
    rollBackPending(record);
    return work(lock);
  });
}
