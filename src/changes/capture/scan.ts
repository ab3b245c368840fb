// Finds the files that may have changed: among some paths, or in a whole checkout by its watcher or by a git listing.

import path from 'node:path';
import { steadyNow, timeLeft } from '../../lib/caller.js';
import { GuardError } from '../../lib/errors.js';
import { inBatches } from '../../lib/lists.js';
import { sleepSync } from '../../lib/time.js';
import { withLockFile } from '../../workspace/files/lock-file.js';
import { exists } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import { isRecordable, MAX_FILE_BYTES } from '../rules/scope.js';
import { isTimeout } from '../store/git.js';
import { type Lock, withLock } from '../store/lock.js';
import { recordMove } from '../store/moves.js';
import { readScanState, type ScanState, writeScanState } from '../store/scan-state.js';
import { checkStore, ensureStore } from '../store/setup.js';
import { Snapshot } from '../store/snapshot.js';
import { capture, readingDeadline, type ScanOptions } from './capture.js';
import { Disk } from './disk.js';
import { gitPosition } from './git-position.js';
import { type CheckoutListing, listCandidates } from './listed-files.js';
import * as listing from './listing.js';
import { type Recording, startInBackground } from './recording.js';
import { changedFiles } from './watched-files.js';

const SLOW_RETRY_MS = 60 * 60_000;
/** A busy machine can need several scans to read a large checkout once. */
const MAX_UNFINISHED = 10;
/** A first snapshot of more files than this is taken by a process of its own, this many files at a time. */
const BATCH = 5000;
const FIRST_SNAPSHOT_MS = 15 * 60_000;
const POLL_MS = 20;
/** With less time than this left, it was the hook's deadline that stopped git. */
const LAST_MOMENT_MS = 20;

export interface ScanRequest<T> extends ScanOptions {
  /** The paths that the caller's calls name. They are scanned even where the whole checkout cannot be. */
  paths: string[];
  /** Runs while the lock is still held, with the changes that the scan logged. */
  after(changes: Change[], lock: Lock): T;
}

/**
 * - `command`: at the start or end of a command. The watcher is enough.
 * - `listed`: git lists the checkout, since a write through `mmap` or another hard link raises no event.
 * - `thorough`: it also finds files whose permissions alone have changed.
 */
export type Depth = 'command' | 'listed' | 'thorough';

export function isTooSlow({ slowUntil = 0 }: ScanState): boolean {
  return slowUntil > Date.now();
}

/** Starts git only for a file that the snapshot lacks, to ask whether it is ignored. */
export function scanPaths<T>(recording: Recording, request: ScanRequest<T>): T {
  const { record } = recording;
  const secret = ensureStore(record);
  const [snapshot, disk] = [new Snapshot(record), new Disk(record.checkout)];
  const known: string[][] = [];
  const unknown: string[] = [];
  for (const name of request.paths.filter((given) => given === '' || isRecordable(given))) {
    const stats = disk.lstat(name);
    if (stats && snapshot.isCurrent(name, stats)) continue;
    known.push(snapshot.namesUnder(name));
    if (stats && !stats.isDirectory() && !snapshot.entry(name)) unknown.push(name);
  }
  if (unknown.length > 0)
    known.push(listing.coveredAmong(record, unknown, listing.ignoreOptions(record, recording.session)));
  const candidates = known.flat();
  return withLock(record, (lock) => {
    const state = readScanState(record);
    const git = candidates.length > 0 ? gitPosition(record, state.git) : state.git;
    const scan = { ...request, secret, state, git, head: git?.head, candidates, rulesChanged: true };
    return request.after(capture(recording, lock, scan), lock);
  });
}

/** Scans every file. Where the checkout is too large for that, it says so once and scans the request's paths only. */
export function scanCheckout<T>(recording: Recording, request: ScanRequest<T>, depth: Depth): T {
  const { record, watcher } = recording;
  recordMove(record);
  let state = readScanState(record);
  // A command waits for the first snapshot, or its changes would not be recorded. The scan at a prompt does not wait.
  if (state.delegatedAt) state = awaitFirstSnapshot(recording, state.delegatedAt, depth !== 'thorough');
  if (state.delegatedAt || isTooSlow(state)) return scanPaths(recording, request);
  if (depth === 'command' && !watcher && (state.slowListings ?? 0) > 1)
    return skipListing(recording, request);
  if (depth === 'command' && request.reporter) watcher?.agents.add(request.reporter);
  try {
    return scanWhole(recording, request, depth, state);
  } catch (error) {
    // The watcher's events have been consumed, so files that this scan did not reach would never be reported again.
    watcher?.distrust();
    if (!isTooLarge(error)) throw error;
    const { unfinished = 0, ...rest } = readScanState(record);
    const mayGoOn = error instanceof GuardError && error.facts.unfinished && unfinished < MAX_UNFINISHED;
    if (mayGoOn) writeScanState(record, { ...rest, unfinished: unfinished + 1 });
    // A listing that the hook's own deadline cut short says nothing about the checkout.
    else if (!isTimeout(error) || timeLeft(Infinity) > LAST_MOMENT_MS) giveUp(recording);
    return scanPaths(recording, request);
  }
}

/** Scans only the named paths. Any other change is found by the next listing, at the end of the turn at the latest. */
function skipListing<T>(recording: Recording, request: ScanRequest<T>): T {
  const { record } = recording;
  return scanPaths(recording, {
    ...request,
    after(changes, lock) {
      const { unscanned = [], ...state } = readScanState(record);
      if (request.reporter && !unscanned.includes(request.reporter))
        writeScanState(record, { ...state, unscanned: [...unscanned, request.reporter] });
      return request.after(changes, lock);
    },
  });
}

function giveUp({ record, warn }: Recording): void {
  writeScanState(record, { slowUntil: Date.now() + SLOW_RETRY_MS });
  warn(
    `${record.checkout} is too large to scan, so only files that a call names are recorded. Ignoring its bulk in .gitignore cures that.`,
  );
}

function scanWhole<T>(recording: Recording, request: ScanRequest<T>, depth: Depth, before: ScanState): T {
  const { record, watcher } = recording;
  const secret = ensureStore(record);
  const scannedAt = Date.now();
  const git = gitPosition(record, before.git);
  const stamps = listing.projectStamps(record);
  const options = listing.ignoreOptions(record, recording.session);
  const nested = (before.nested ?? []).filter((folder) => exists(path.join(record.checkout, folder, '.git')));
  const rules = JSON.stringify([stamps.rules, options]);
  const snapshot = new Snapshot(record);
  const isComplete = before.scannedAt !== undefined && !snapshot.isNew;

  const isWatched = watcher?.rules === rules && isComplete && nested.length === (before.nested?.length ?? 0);
  const seen = isWatched
    ? changedFiles({ record, watcher, snapshot, options }, stamps.tracked !== before.tracked)
    : undefined;
  let found: CheckoutListing = { candidates: seen ?? [] };
  if (!seen || depth !== 'command') {
    found = listCandidates(recording, { before, stamps, options, nested, depth, seen });
    found.candidates.push(...request.paths.filter((name) => snapshot.entry(name)));
  }
  if (!isComplete && (found.listedFiles ?? 0) > BATCH) {
    writeScanState(record, { delegatedAt: Date.now() });
    return scanCheckout(recording, request, depth);
  }

  return withLock(record, (lock) => {
    const state = readScanState(record);
    const head = state.git ? state.git.head : git?.head;
    const missedBy = state.unscanned ? () => state.unscanned : found.missedBy;
    const scan = { ...request, ...found, secret, state, git, head, missedBy };
    const changes = capture(recording, lock, scan);
    // Another hook may have begun a later scan and finished it first.
    const isOvertaken = (state.scannedAt ?? 0) > scannedAt && (state.scannedAt ?? 0) <= Date.now();
    const { delegatedAt, unfinished, unscanned, ...lasting } = state;
    if (!isOvertaken) writeScanState(record, { ...lasting, ...found.listed, scannedAt, git });
    if (watcher) {
      watcher.changed.clear();
      // An adopted file may lie in a folder that is not watched yet.
      const isCovered =
        isComplete && watcher.isOpen && !found.adopted?.some((name) => !watcher.isWatchingFolderOf(name));
      watcher.rules = isCovered ? rules : undefined;
    }
    return request.after(changes, lock);
  });
}

export interface SnapshotJob {
  checkout: string;
  session?: string;
  mostBytes: number;
}

/** Starts the process that takes the first snapshot. If one is at work already, the new one exits at once. */
function awaitFirstSnapshot(recording: Recording, since: number, waits: boolean): ScanState {
  const { record, session, limits } = recording;
  if (Math.abs(Date.now() - since) > FIRST_SNAPSHOT_MS) {
    giveUp(recording);
    return readScanState(record);
  }
  const job: SnapshotJob = { checkout: record.checkout, session, mostBytes: limits.mostBytes };
  startInBackground(record, 'snapshot.cjs', job);
  const deadline = waits ? readingDeadline(recording) : 0;
  while (readScanState(record).delegatedAt && steadyNow() < deadline) sleepSync(POLL_MS);
  return readScanState(record);
}

/** For the process that `awaitFirstSnapshot` starts. Hooks get the store's lock between its batches. */
export function takeFirstSnapshot(recording: Recording): void {
  const { record, limits } = recording;
  const secret = checkStore(record);
  if (secret === undefined) return;
  withLockFile(path.join(record.local, 'first-snapshot'), { waitMs: 0, staleMs: FIRST_SNAPSHOT_MS }, () => {
    if (!readScanState(record).delegatedAt) return;
    try {
      const options = listing.ignoreOptions(record, recording.session);
      const names = listing.listDifferences(record, options, FIRST_SNAPSHOT_MS);
      const files = names.filter((name) => !name.endsWith('/'));
      let bytes = 0;
      for (const candidates of inBatches(files, BATCH)) {
        const disk = new Disk(record.checkout);
        const sizes = candidates.map((name) => Number(disk.lstat(name)?.size ?? 0));
        bytes = sizes.reduce((total, size) => total + (size > MAX_FILE_BYTES ? 0 : size), bytes);
        if (bytes > limits.mostBytes) throw new GuardError('too-large', 'The files would not fit.');
        withLock(record, (lock) => capture(recording, lock, { secret, state: {}, candidates }));
        sleepSync(POLL_MS);
      }
      scanWhole(recording, { paths: [], after() {} }, 'thorough', {});
    } catch (error) {
      if (!isTooLarge(error)) throw error;
      giveUp(recording);
    }
  });
}

function isTooLarge(error: unknown): boolean {
  return isTimeout(error) || (error instanceof GuardError && error.code === 'too-large');
}
