import fs from 'node:fs';
import { errnoOf } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { readText, uniqueToken } from '../../workspace/files.js';
import { isRunning, processStamp } from '../../workspace/process-stamp.js';

const STALE_AFTER_MS = 3000;
const RETRY_MS = 2;

/**
 * Runs `work` under a best-effort lock file. The lock only avoids duplicate lines: if two writers get through,
 * readers keep the first of each id. It is synchronous, and far lighter than the workspace's lock, because hooks
 * take it at every turn.
 */
export function withAppendLock<T>(lock: string, work: () => T): T {
  const note = `${processStamp()} ${uniqueToken()}`;
  let seen = { holder: '', since: performance.now() };
  while (!take(lock, note)) {
    const holder = readText(lock);
    if (holder === undefined) continue;
    if (holder !== seen.holder) seen = { holder, since: performance.now() };
    const abandoned =
      isRunning(holder.split(' ')[0] ?? '') === false || performance.now() - seen.since > STALE_AFTER_MS;
    if (abandoned) release(lock, holder);
    else sleepSync(RETRY_MS);
  }
  try {
    return work();
  } finally {
    release(lock, note);
  }
}

function take(lock: string, note: string): boolean {
  try {
    fs.writeFileSync(lock, note, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    release(lock, '');
    throw error;
  }
}

function release(lock: string, holder: string): void {
  if (readText(lock) === holder) fs.rmSync(lock, { force: true });
}
