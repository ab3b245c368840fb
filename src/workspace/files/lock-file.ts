// A synchronous lock between processes, cheap enough for every hook. Changes to sessions need more than mutual
// exclusion that can be taken over, and use the fenced lock in `sessions/commit/`.
import fs from 'node:fs';
import { timeLeft } from '../../lib/caller.js';
import { errnoOf, GuardError } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { uniqueToken } from '../paths.js';
import { ifPresent } from './inspect.js';
import { isRunning, processStamp } from './process-stamp.js';
import { prepareChange } from './write.js';

/** For a holder that was killed between creating the file and writing its name in it. */
const UNNAMED_STALE_MS = 1000;
const RETRY_MS = 3;

export interface LockOptions {
  /** How long to wait for another holder before failing. Under a hook, its deadline may come sooner. */
  waitMs: number;
  /** A lock this old is taken over: its holder is paused, or cannot be seen from this PID namespace. */
  staleMs: number;
  /** The error to throw when the wait is over. */
  busy?: () => Error;
}

export interface FileLock {
  /** Throws if another process has taken the lock over. Call it just before a write that others rely on. */
  confirm(): void;
  release(): void;
}

export function withLockFile<T>(file: string, options: LockOptions, work: (lock: FileLock) => T): T {
  const lock = acquireLockFile(file, options);
  try {
    return work(lock);
  } catch (error) {
    // Whoever takes a lock over removes its holder's drafts, so that is the cause to name.
    if (errnoOf(error) === 'ENOENT') lock.confirm();
    throw error;
  } finally {
    lock.release();
  }
}

/** The lock of a process that has died is taken over at once. */
export function acquireLockFile(file: string, options: LockOptions): FileLock {
  const { staleMs, busy } = options;
  const waitMs = timeLeft(options.waitMs);
  const holder = `${processStamp()} ${uniqueToken()}`;
  const deadline = process.uptime() + waitMs / 1000;
  prepareChange(file);
  while (!create(file, holder)) {
    if (removeIfStale(file, staleMs)) continue;
    if (process.uptime() >= deadline)
      throw (
        busy?.() ?? new GuardError('io', `Another process has held ${file} for more than ${waitMs / 1000} s.`)
      );
    sleepSync(RETRY_MS);
  }
  return {
    confirm() {
      if (holderOf(file) !== holder) throw new GuardError('io', `Another process took over ${file}.`);
    },
    release: () => removeIfHeldBy(file, holder),
  };
}

function create(file: string, holder: string): boolean {
  try {
    fs.writeFileSync(file, holder, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    // On a full disk the file is created, and gets none or part of the name.
    const written = holderOf(file);
    if (written !== undefined && holder.startsWith(written)) removeIfHeldBy(file, written);
    throw error;
  }
}

/**
 * Returns whether the lock may now be free. Two waiters can both find one lock stale, and the slower then remove
 * the other's new lock. `confirm` catches that.
 */
function removeIfStale(file: string, staleMs: number): boolean {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile())
    throw new GuardError('io', `The lock ${file} is not a regular file.`, {
      hints: ['Remove it, then try again.'],
    });
  const holder = holderOf(file);
  if (!stats || holder === undefined) return true;
  // The clock may have been set back since the lock was taken.
  const age = Math.abs(Date.now() - stats.mtimeMs);
  const isStale =
    age > (holder === '' ? UNNAMED_STALE_MS : staleMs) || isRunning(holder.split(' ')[0] ?? '') === false;
  if (isStale) removeIfHeldBy(file, holder);
  return isStale;
}

function holderOf(file: string): string | undefined {
  return ifPresent(() => fs.readFileSync(file, 'utf8'));
}

function removeIfHeldBy(file: string, holder: string): void {
  if (holderOf(file) === holder) ifPresent(() => fs.unlinkSync(file));
}
