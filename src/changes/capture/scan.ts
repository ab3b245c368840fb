// Finds the files that may have changed: among some paths, or in a whole checkout by its watcher or by a git listing.
import path from 'node:path';
import { steadyNow } from '../../lib/caller.js';
import { GuardError } from '../../lib/errors.js';
import { exists } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import { isRecordable } from '../rules/scope.js';
import { isTimeout } from '../store/git.js';
import { type ChangeRecord, locateRecord } from '../store/location.js';
import { type Lock, withLock } from '../store/lock.js';
import { readScanState, type ScanState, writeScanState } from '../store/scan-state.js';
import { ensureStore } from '../store/setup.js';
import { compact, isCompact, Snapshot } from '../store/snapshot.js';
import { capture, readingDeadline, type Scan, type ScanOptions, unfinishedError } from './capture.js';
import { Disk } from './disk.js';
import { gitPosition } from './git-position.js';
import * as listing from './listing.js';
import type { Recording } from './recording.js';
import { CLOCK_SLACK_MS } from './timeline.js';
import { changedFiles, isIgnoreFile, watchCheckout } from './watched-files.js';

const SLOW_RETRY_MS = 60 * 60_000;
/** A listing is stopped once it has taken this many times as long as a slow one. */
const LISTING_PATIENCE = 8;
/** More new or changed files than this could not be read in time, so that is not tried. */
const MOST_CANDIDATES = 500_000;
/** A busy machine can need several scans to read a large checkout once. */
const MOST_UNFINISHED = 10;
/** A first snapshot is taken this many files at a time, which bounds its memory and lets other hooks in between. */
const BATCH = 10_000;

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
  const state = readScanState(record);
  if (isTooSlow(state)) return scanPaths(recording, request);
  if (depth === 'command' && !watcher && (state.slowListings ?? 0) > 1)
    return skipListing(recording, request);
  if (depth === 'command' && request.reporter) watcher?.agents.add(request.reporter);
  try {
    return scanWhole(recording, request, depth, state);
  } catch (error) {
    // Whatever the scan did not get to is in no later event.
    watcher?.distrust();
    if (!isTimeout(error) && !(error instanceof GuardError && error.code === 'too-large')) throw error;
    const { unfinished = 0, ...rest } = readScanState(record);
    const mayGoOn = error instanceof GuardError && error.facts.unfinished && unfinished < MOST_UNFINISHED;
    if (mayGoOn) writeScanState(record, { ...rest, unfinished: unfinished + 1 });
    else giveUp(recording);
    return scanPaths(recording, request);
  }
}

/** What the command changes without naming it is found by the next listing, at the end of a turn at the latest. */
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

/** What a scan of the whole checkout has found out before it takes the lock. */
interface Found extends Pick<Scan, 'candidates' | 'adopted' | 'dropped' | 'rulesChanged' | 'missedBy'> {
  /** What a listing adds to the state. */
  listed?: ScanState;
}

function scanWhole<T>(recording: Recording, request: ScanRequest<T>, depth: Depth, before: ScanState): T {
  const { record, watcher } = recording;
  const secret = ensureStore(record);
  const [scannedAt, git, stamps] = [
    Date.now(),
    gitPosition(record, before.git),
    listing.projectStamps(record),
  ];
  const options = listing.ignoreOptions(record, recording.session);
  const nested = (before.nested ?? []).filter((folder) => exists(path.join(record.checkout, folder, '.git')));
  const rules = JSON.stringify([stamps.rules, options]);
  const snapshot = new Snapshot(record);
  const isComplete = before.scannedAt !== undefined && !snapshot.isNew;

  const isWatched = watcher?.rules === rules && isComplete && nested.length === (before.nested?.length ?? 0);
  const seen = isWatched
    ? changedFiles({ record, watcher, snapshot, options }, stamps.tracked !== before.tracked)
    : undefined;
  let found: Found = { candidates: seen ?? [] };
  if (!seen || depth !== 'command') {
    found = list(recording, { before, stamps, options, nested, depth, seen });
    found.candidates.push(...request.paths.filter((name) => snapshot.entry(name)));
  }
  const deadline = readingDeadline(recording);
  if (!isComplete) takeFirstSnapshot(recording, found, { secret, deadline, except: request.paths });

  return withLock(record, (lock) => {
    const state = readScanState(record);
    const head = state.git ? state.git.head : git?.head;
    const missedBy = state.unscanned ? () => state.unscanned : found.missedBy;
    const changes = capture(recording, lock, {
      ...request,
      ...found,
      secret,
      state,
      git,
      head,
      missedBy,
      deadline,
    });
    // Another hook may have begun a later scan and finished it first.
    if ((state.scannedAt ?? 0) <= scannedAt || (state.scannedAt ?? 0) > Date.now())
      writeScanState(record, {
        ...state,
        ...found.listed,
        scannedAt,
        git,
        unfinished: undefined,
        unscanned: undefined,
      });
    if (watcher) {
      watcher.changed.clear();
      // An adopted file may lie in a folder that is not watched yet.
      const isCovered = watcher.isOpen && !found.adopted?.some((name) => !watcher.isWatchingFolderOf(name));
      watcher.rules = isCovered ? rules : undefined;
    }
    return request.after(changes, lock);
  });
}

interface Listing {
  before: ScanState;
  stamps: { rules: string; tracked: string };
  options: string[];
  /** The nested repositories of the last listing that are still there. */
  nested: string[];
  depth: Depth;
  /** What the watcher saw. Undefined if there is none, or it may have missed something. */
  seen?: string[];
}

function list(recording: Recording, { before, stamps, options, nested: still, depth, seen }: Listing): Found {
  const { record, limits, watcher } = recording;
  if (stamps.rules !== before.rules) listing.copyProjectRules(record);
  listing.leaveOut(record, still);
  // A listing that only checks the watcher is not worth rewriting a large index for.
  if (!seen && !isCompact(record)) withLock(record, () => compact(record));
  const snapshot = new Snapshot(record);
  if (watcher && !seen) watchCheckout({ record, watcher, snapshot, options });

  const began = steadyNow();
  const listed = listing.listDifferences(record, options, limits.slowListing * LISTING_PATIENCE);
  const wasSlow = steadyNow() - began > limits.slowListing;
  if (listed.length > MOST_CANDIDATES) throw new GuardError('too-large', 'There are too many new files.');
  const files = listed.filter((name) => !name.endsWith('/'));
  const nested = [...still, ...noteNested(recording, listed)];
  listing.leaveOut(record, nested);

  const rulesChanged =
    stamps.rules !== before.rules ||
    stamps.tracked !== before.tracked ||
    still.length !== (before.nested?.length ?? 0) ||
    (!seen && files.some(isIgnoreFile));
  const { tracked = [], dropped = [] } = rulesChanged ? listing.listIgnored(record, options) : {};
  const [noticed, agents] = [new Set(seen), [...(watcher?.agents ?? [])]];
  watcher?.agents.clear();
  const isMissed = (name: string, changedAt: number): boolean =>
    !noticed.has(name) && changedAt < (before.scannedAt ?? 0) - CLOCK_SLACK_MS;
  return {
    candidates: [
      ...files,
      ...noticed,
      ...snapshot.uncertainToGit(Date.now()),
      ...(depth === 'thorough' && before.scannedAt !== undefined ? listing.listTouched(record) : []),
    ],
    adopted: tracked.filter((name) => !snapshot.entry(name)),
    dropped,
    rulesChanged,
    missedBy: seen && ((name, changedAt) => (isMissed(name, changedAt) ? agents : undefined)),
    listed: { ...stamps, nested, slowListings: wasSlow ? (before.slowListings ?? 0) + 1 : 0 },
  };
}

/** Reads all but the last batch of the candidates, and leaves that and the paths in `except` for the scan itself. */
function takeFirstSnapshot(
  recording: Recording,
  found: Found,
  { secret, deadline, except }: { secret: string; deadline: number; except: string[] },
): void {
  const { record } = recording;
  const named = new Set(except);
  const rest = found.candidates.filter((name) => !named.has(name));
  while (rest.length > BATCH) {
    const candidates = rest.splice(0, BATCH);
    withLock(record, (lock) => capture(recording, lock, { secret, state: {}, candidates, deadline }));
    if (steadyNow() > deadline) throw unfinishedError();
  }
  found.candidates = [...found.candidates.filter((name) => named.has(name)), ...rest];
}

/** A worktree of this repository is recorded as a checkout of its own, so it does not count. */
export function foreignRepositories(record: ChangeRecord, folders: string[]): string[] {
  return folders.filter((folder) => {
    const checkout = path.join(record.checkout, folder);
    const { repository } = locateRecord({ root: checkout, checkout }, record.env);
    return !repository || repository.commonDir !== record.repository?.commonDir;
  });
}

function noteNested({ record, warn }: Recording, listed: string[]): string[] {
  const folders = listed.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1));
  const foreign = foreignRepositories(record, folders);
  if (foreign.length > 0) {
    const names = foreign.length > 3 ? `${foreign.slice(0, 3).join(', ')} and others` : foreign.join(', ');
    warn(`Changes inside a submodule or nested repository are not recorded: ${JSON.stringify(names)}.`);
  }
  return folders;
}
