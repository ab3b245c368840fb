import fs from 'node:fs';
import path from 'node:path';
import { timeLeft } from '../../lib/caller.js';
import { errnoOf, GuardError } from '../../lib/errors.js';
import { ifPresent, isInUse, makePrivateFolder, statOf } from '../../workspace/files.js';

const STALE_MS = 2500;
const REFRESH_MS = 1000;
const MAX_STALE_FACTOR = 4;
const LONGEST_BACKOFF_MS = 1000;
const NOTICE_MS = 400;
const MAX_REFUSALS = 100;
const DEADLINE_MS = 120_000;

export interface Lock {
  waitedMs: number;
  release(): Promise<void>;
}

/**
 * Queues writers on `<file>.lock`. It is only a queue: two processes can both believe that they hold it, so whatever
 * must be exclusive is fenced as well (see `fence.ts`). The more often a writer has been fenced out, the longer it
 * waits before it takes over, or two slow ones would fence each other out for ever.
 */
export async function acquireLock(file: string, onWait?: () => void, timesFencedOut = 0): Promise<Lock> {
  const { default: lockfile } = await import('proper-lockfile');
  const began = performance.now();
  const patienceMs = timeLeft(DEADLINE_MS);
  // To a process whose clock is ahead every lock looks stale, so two such processes need a random delay to take
  // turns.
  if (timesFencedOut > 0) await pause(Math.random() * Math.min(5 * 2 ** timesFencedOut, LONGEST_BACKOFF_MS));
  const stale = STALE_MS * Math.min(1 + timesFencedOut, MAX_STALE_FACTOR);
  const breakIfAbandoned = abandonedLockBreaker(`${file}.lock`, stale);
  let announce = onWait;
  let refusals = 0;
  for (let waitedMs = 0; waitedMs < patienceMs; waitedMs = performance.now() - began) {
    try {
      // Losing the lock is harmless under the fence, and the default handler would throw.
      const release = await lockfile.lock(file, {
        realpath: false,
        stale,
        update: REFRESH_MS,
        onCompromised() {},
      });
      return { waitedMs, release: () => release().catch(() => {}) };
    } catch (error) {
      // ENOENT: another writer removed the new lock as stale while it was being set up, or `state/` was deleted.
      if (errnoOf(error) === 'ENOENT') makePrivateFolder(path.dirname(file));
      // On Windows, a lock that is being removed can be neither made nor looked at.
      else if (errnoOf(error) !== 'ELOCKED' && !(isInUse(error) && refusals++ < MAX_REFUSALS)) throw error;
    }
    if (waitedMs > NOTICE_MS) {
      announce?.();
      announce = undefined;
    }
    breakIfAbandoned();
    await pause(5 + Math.random() * 25);
  }
  throw new GuardError('io', `Gave up waiting for ${file}.lock after ${Math.round(patienceMs / 1000)} s.`);
}

function pause(milliseconds: number): Promise<void> {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/** After the clock is set back, a dead holder's lock looks fresh for hours. So also age it by our own clock. */
function abandonedLockBreaker(lock: string, staleMs: number): () => void {
  let seen = { stamp: 0, since: 0 };
  return () => {
    const stamp = statOf(lock)?.mtimeMs ?? 0;
    if (stamp !== seen.stamp) seen = { stamp, since: performance.now() };
    else if (stamp && performance.now() - seen.since > staleMs) {
      ifPresent(() => fs.rmSync(lock, { recursive: true }));
    }
  };
}
