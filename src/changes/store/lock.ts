import path from 'node:path';
import { type FileLock, withLockFile } from '../../workspace/files/lock-file.js';
import { statOf } from '../../workspace/files.js';
import type { ChangeRecord } from './location.js';
import { rollBackPending } from './transaction.js';

/** The wait is longer than a first snapshot, and well inside the time that clients allow a hook. */
const TIMES = { waitMs: 12_000, staleMs: 60_000 };

export type Lock = Pick<FileLock, 'confirm'>;

const lockFile = ({ store }: ChangeRecord): string => path.join(store, 'lock');

/** When the lock was taken, by the file system's clock, which is the one to compare other files' times with. */
export function lockedAt(record: ChangeRecord): number {
  return statOf(lockFile(record))?.mtimeMs ?? 0;
}

/** Runs `work` as the store's only writer. It is synchronous and loads nothing, since every edit takes it. */
export function withLock<T>(record: ChangeRecord, work: (lock: Lock) => T): T {
  return withLockFile(lockFile(record), TIMES, (lock) => {
    rollBackPending(record);
    return work(lock);
  });
}
