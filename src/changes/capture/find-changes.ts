// The two ways of looking for changes: at some paths, or at a whole checkout.

import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { exists, removeFile } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import { isRecordable } from '../rules/scope.js';
import { steadyNow } from '../store/builtins.js';
import { isTimeout } from '../store/git.js';
import { type ChangeRecord, locateRecord } from '../store/location.js';
import { type Lock, withLock } from '../store/lock.js';
import { isPruneDue, prune } from '../store/prune.js';
import { readScanState, type ScanState, writeScanState } from '../store/scan-state.js';
import { ensureStore } from '../store/setup.js';
import { Snapshot, snapshotFile } from '../store/snapshot.js';
import { hasUndoNotes } from '../undo/note.js';
import { capture, type Look } from './capture.js';
import { Disk } from './disk.js';
import * as listing from './listing.js';
import { gitPosition, headCommit } from './project.js';
import type { Recording } from './recording.js';

const SLOW_RETRY_MS = 60 * 60_000;
/** A listing is stopped once it has taken this many times as long as a slow one. */
const LISTING_PATIENCE = 4;
/** More new or changed files than this could not be read in time, so that is not tried. */
const MOST_CANDIDATES = 100_000;
/** A busy machine can need several looks to read a large checkout once. */
const MOST_UNFINISHED = 3;

/** What the caller adds to a look. `after` runs while the lock is still held. */
export interface Occasion extends Pick<Look, 'calls' | 'edits' | 'restores'> {
  after?(changes: Change[], lock: Lock): void;
}

export function isTooSlow({ slowUntil = 0 }: ScanState): boolean {
  return slowUntil > Date.now();
}

/** Starts git only for a file that the snapshot lacks, to ask whether it is ignored. */
export function lookAtPaths(recording: Recording, paths: string[], occasion: Occasion): Change[] {
  const { record } = recording;
  const secret = ensureStore(record);
  const [snapshot, disk] = [new Snapshot(record), new Disk(record.checkout)];
  const candidates: string[] = [];
  const unknown: string[] = [];
  for (const name of paths.filter((given) => given === '' || isRecordable(given))) {
    const stats = disk.lstat(name);
    if (stats && snapshot.isCurrent(name, stats)) continue;
    const known = snapshot.namesUnder(name);
    for (const inner of known) candidates.push(inner);
    if (stats && !stats.isDirectory() && known[0] !== name) unknown.push(name);
  }
  if (unknown.length > 0) {
    const options = listing.ignoreOptions(record, recording.session);
    for (const name of listing.coveredAmong(record, unknown, options)) candidates.push(name);
  }
  return withLock(record, (lock) => {
    const changes =
      candidates.length === 0 && !hasUndoNotes(record)
        ? []
        : capture(recording, lock, {
            ...occasion,
            secret,
            candidates,
            state: readScanState(record),
            head: headCommit(record),
            rulesChanged: true,
          });
    occasion.after?.(changes, lock);
    return changes;
  });
}

/**
 * Looks at every file. Where the checkout is too slow for that, it says so once and looks at `named` only.
 * `thorough` also finds files whose permissions alone have changed.
 */
export function lookAtAll(
  recording: Recording,
  named: string[],
  occasion: Occasion,
  thorough = false,
): Change[] {
  const { record } = recording;
  let changes: Change[] | undefined;
  try {
    if (!isTooSlow(readScanState(record))) changes = scan(recording, named, occasion, thorough);
  } catch (error) {
    if (!isTimeout(error) && !(error instanceof GuardError && error.code === 'too-large')) throw error;
    const { unfinished = 0 } = readScanState(record);
    const mayGoOn = error instanceof GuardError && error.facts.unfinished && unfinished < MOST_UNFINISHED;
    listing.forbidShimListing(record);
    if (mayGoOn) writeScanState(record, { unfinished: unfinished + 1 });
    else giveUp(recording);
  }
  changes ??= lookAtPaths(recording, named, occasion);
  if (isPruneDue(record, recording.limits, recording.now()))
    withLock(record, () => prune(record, recording.limits, recording.now()));
  return changes;
}

function giveUp({ record, warn }: Recording): void {
  listing.forbidShimListing(record);
  writeScanState(record, { slowUntil: Date.now() + SLOW_RETRY_MS });
  warn(
    `${record.checkout} is too large to look through around each command, so only files that a call names are recorded. Ignoring its bulk in .gitignore cures that.`,
  );
}

function scan(recording: Recording, named: string[], occasion: Occasion, thorough: boolean): Change[] {
  const { record, limits } = recording;
  const secret = ensureStore(record);
  const before = readScanState(record);
  const [scannedAt, git, rules] = [Date.now(), gitPosition(record), listing.rulesStamp(record)];
  const options = listing.ignoreOptions(record, recording.session);
  const still = (before.nested ?? []).filter((folder) => exists(path.join(record.checkout, folder, '.git')));
  if (rules !== before.rules) listing.copyProjectRules(record);
  listing.leaveOut(record, still);
  const snapshot = new Snapshot(record);
  // Git cannot list against a damaged index.
  if (snapshot.isNew) withLock(record, () => new Snapshot(record).isNew && removeFile(snapshotFile(record)));

  const began = steadyNow();
  const listed = listing.listDifferences(record, options, limits.slowListing * LISTING_PATIENCE);
  const wasSlow = steadyNow() - began > limits.slowListing;
  if (listed.length > MOST_CANDIDATES) throw new GuardError('too-large', 'There are too many new files.');
  const files = listed.filter((name) => !name.endsWith('/'));
  const nested = [...still, ...noteNested(recording, listed)];
  listing.leaveOut(record, nested);

  const rulesChanged =
    rules !== before.rules || still.length !== (before.nested?.length ?? 0) || files.some(isIgnoreFile);
  const { tracked = [], dropped = [] } = rulesChanged ? listing.listIgnored(record, options) : {};
  const adopted = tracked.filter((name) => !snapshot.version(name));
  const candidates = [
    ...files,
    ...named.filter((name) => snapshot.version(name)),
    ...snapshot.dueForRefresh(scannedAt),
    ...(thorough && !snapshot.isNew ? listing.listTouched(record) : []),
  ];
  const changes = withLock(record, (lock) => {
    const state = readScanState(record);
    const head = state.git ? state.git.head : git?.head;
    const found = capture(recording, lock, {
      ...occasion,
      secret,
      state,
      head,
      candidates,
      adopted,
      dropped,
      rulesChanged,
    });
    // Another hook may have begun a later look and finished it first.
    if ((state.scannedAt ?? 0) <= scannedAt || (state.scannedAt ?? 0) > Date.now())
      writeScanState(record, { scannedAt, git, rules, nested, wasSlow });
    if (wasSlow) listing.forbidShimListing(record);
    else listing.allowShimListing(record, options);
    occasion.after?.(found, lock);
    return found;
  });
  if (wasSlow && before.wasSlow) giveUp(recording);
  return changes;
}

export function isIgnoreFile(name: string): boolean {
  return path.posix.basename(name) === '.gitignore';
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
