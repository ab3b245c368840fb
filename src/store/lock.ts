import fs from 'node:fs';
import { errnoOf, GuardError } from '../core/errors.js';
import { ifPresent, statOf } from './files.js';

const STALE_MS = 2500;
const NOTICE_MS = 400;
const DEADLINE_MS = 120_000;

export interface Lock {
  waitedMs: number;
  release(): Promise<void>;
}

/**
 * Queues writers on `<file>.lock`. It is only a queue: two processes can both believe that they hold it,
 * so whatever must be exclusive is fenced as well (see `fence.ts`).
 */
export async function acquireLock(file: string, onWait?: () => void): Promise<Lock> {
  const { default: lockfile } = await import('proper-lockfile');
  const began = performance.now();
  const breakIfAbandoned = abandonedLockBreaker(`${file}.lock`);
  let announce = onWait;
  for (let waitedMs = 0; waitedMs < DEADLINE_MS; waitedMs = performance.now() - began) {
    try {
      // Losing the lock is harmless under the fence, and the default handler would throw.
      const release = await lockfile.lock(file, { realpath: false, stale: STALE_MS, onCompromised() {} });
      return { waitedMs, release: () => release().catch(() => {}) };
    } catch (error) {
      // ENOENT: a rival removed the new lock as stale while it was being set up.
      const contended = errnoOf(error) === 'ELOCKED' || errnoOf(error) === 'ENOENT';
      if (!contended) throw error;
    }
    if (waitedMs > NOTICE_MS) {
      announce?.();
      announce = undefined;
    }
    breakIfAbandoned();
    await new Promise((resume) => setTimeout(resume, 5 + Math.random() * 25));
  }
  throw new GuardError('io', `Gave up waiting for ${file}.lock after ${DEADLINE_MS / 1000} s.`);
}

/** After the clock is set back, a dead holder's lock looks fresh for hours. So also age it by our own clock. */
function abandonedLockBreaker(lock: string): () => void {
  let seen = { stamp: 0, since: 0 };
  return () => {
    const stamp = statOf(lock)?.mtimeMs ?? 0;
    if (stamp !== seen.stamp) seen = { stamp, since: performance.now() };
    else if (stamp && performance.now() - seen.since > STALE_MS) {
      ifPresent(() => fs.rmSync(lock, { recursive: true }));
    }
  };
}
