// Decides when the store is pruned. The work is done by a process of its own (entry/prune.ts), so no hook waits for it.
import fs from 'node:fs';
import path from 'node:path';
import { isRunning } from '../../workspace/files/process-stamp.js';
import { exists, readText, removeFile, statOf } from '../../workspace/files.js';
import { type Recording, startInBackground } from '../capture/recording.js';
import type { ChangeRecord } from '../store/location.js';

/** What the pruning process is asked to do. */
export interface PruneJob {
  checkout: string;
  mostBytes: number;
  /** Committed or undone work from before this time expires. Without it, only the size limit applies. */
  expireBefore?: number;
  now: number;
}

const DAY_MS = 24 * 3_600_000;
/** A prune is due once this share of the size limit has been stored since the last one. */
const GROWTH_SHARE = 0.1;
/** The file `grown` has one byte for each of these that was stored, so that appending to it is all a hook does. */
const GROWTH_UNIT = 16 * 1024;
/** A prune that has run for this long is taken to be stuck, and another may replace it. */
const STUCK_AFTER_MS = 15 * 60_000;

export function pruneFile({ store }: ChangeRecord, name: 'grown' | 'pruned' | 'pruning' | 'evicted'): string {
  return path.join(store, name);
}

export function noteGrowth(record: ChangeRecord, bytes: number): void {
  if (bytes > 0) fs.appendFileSync(pruneFile(record, 'grown'), '.'.repeat(Math.ceil(bytes / GROWTH_UNIT)));
}

export function hasGrown(record: ChangeRecord, mostBytes: number): boolean {
  return (statOf(pruneFile(record, 'grown'))?.size ?? 0) * GROWTH_UNIT > mostBytes * GROWTH_SHARE;
}

/**
 * Starts a prune if one is due, and tells the person what the last one had to drop. Size is checked at every
 * call, for the price of two `stat` calls. Age is checked only when a turn begins or ends.
 */
export function pruneIfDue({ record, limits, now, warn }: Recording, atTurnBoundary: boolean): void {
  const evicted = pruneFile(record, 'evicted');
  const notice = exists(evicted) && readText(evicted);
  if (notice && removeFile(evicted)) warn(notice);

  const isFull = hasGrown(record, limits.mostBytes);
  if (!(isFull || atTurnBoundary) || isPruning(record)) return;
  const time = now().getTime();
  const expires = atTurnBoundary && claimExpiry(record, limits.keepFor, time);
  if (!isFull && !expires) return;
  // An empty `pruning` file soon expires, so if the process fails to start, a later hook tries again.
  fs.writeFileSync(pruneFile(record, 'pruning'), '');
  startInBackground(record, 'prune.cjs', {
    checkout: record.checkout,
    // A limit can be infinite, which JSON cannot hold.
    mostBytes: Math.min(limits.mostBytes, Number.MAX_SAFE_INTEGER),
    expireBefore: expires ? Math.max(0, time - limits.keepFor) : undefined,
    now: time,
  } satisfies PruneJob);
}

/**
 * Whether expiry is due, which is about once a day. After a jump of the clock it waits for the next turn to confirm the
 * new time.
 */
function claimExpiry(record: ChangeRecord, keepFor: number, now: number): boolean {
  const file = pruneFile(record, 'pruned');
  const last = Date.parse(readText(file) ?? '') || (statOf(path.join(record.store, 'HEAD'))?.mtimeMs ?? 0);
  const interval = Math.min(DAY_MS, keepFor);
  if (Math.abs(now - last) < interval) return false;
  const hasJumped = Math.abs(now - last) > 2 * DAY_MS;
  // After a jump the time is noted as one interval ago, which makes the next check due.
  fs.writeFileSync(file, new Date(hasJumped ? now - interval : now).toISOString());
  return !hasJumped;
}

/** The file `pruning` names the process at work. It stays empty while that process starts. */
function isPruning(record: ChangeRecord): boolean {
  const file = pruneFile(record, 'pruning');
  const since = statOf(file)?.mtimeMs;
  if (since === undefined) return false;
  const holder = readText(file);
  return holder
    ? isRunning(holder) !== false && Math.abs(Date.now() - since) < STUCK_AFTER_MS
    : Math.abs(Date.now() - since) < 10_000;
}
