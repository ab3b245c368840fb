// Finds the files that the change record could not bring back: all of them, or those that a call would destroy.

import type fs from 'node:fs';
import path from 'node:path';
import { coveredAmong, ignoreOptions, trackedAmong } from '../changes/capture/listing.js';
import { isKnownSecretCopy } from '../changes/capture/secret-copies.js';
import { CLOCK_SLACK_MS } from '../changes/capture/timeline.js';
import { isRecordable, MAX_FILE_BYTES } from '../changes/rules/scope.js';
import { storeGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { splitNames } from '../changes/store/names.js';
import { readScanState } from '../changes/store/scan-state.js';
import { Snapshot } from '../changes/store/snapshot.js';
import type { FileChange } from '../hosts/hook-event.js';
import { steadyNow } from '../lib/caller.js';
import { ignoringErrors } from '../lib/errors.js';
import { exists, listFolder, lstatOf } from '../workspace/files.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { ARTIFACTS_FOLDER, GUARD_DIR, SESSIONS_DIR } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { noteActivity, ownFiles } from './own-files.js';
import { inPriorityOrder, isRegenerated, isShortLived } from './rules.js';

const MAX_LISTING_MS = 2000;
const MAX_WALK_MS = 1000;
const MAX_FOLDER_ENTRIES = 200;
/** Cargo and pytest mark their folders with the first, and Python marks a virtual environment with the second. */
const REGENERATED_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

export interface FileAtRisk {
  /** Relative to the checkout. */
  path: string;
  stats: fs.Stats;
  own?: true;
}

/** The changes have absolute paths. The folders above the files are listed too, since git needs its empty ones. */
export function filesAtRisk(
  { guard: { workspace }, agent, active }: CallContext,
  record: ChangeRecord,
  changes: FileChange[],
): FileAtRisk[] {
  const { checkout } = record;
  let snapshot: Snapshot | undefined;
  const isInRecord = ({ path: name, stats }: FileAtRisk): boolean => {
    snapshot ??= new Snapshot(record);
    return stats.size <= MAX_FILE_BYTES && snapshot.entry(name) !== undefined;
  };
  const [doomed, edited] = [new Map<string, FileAtRisk>(), new Map<string, FileAtRisk>()];
  for (const change of changes) {
    const name = within(checkout, change.path);
    if (name === undefined || change.action === 'mkdir' || isRenamed(change, changes, checkout)) continue;
    const removes = change.action === 'remove';
    if (!removes && lstatOf(change.path)?.isDirectory()) continue;
    for (const found of filesUnder(checkout, name, isInNestedRepository(record, name))) {
      if (isInRecord(found)) continue;
      if (removes || change.action === 'write') doomed.set(found.path, found);
      if (!removes) edited.set(found.path, found);
    }
  }
  const files = [...doomed.values()].filter(({ stats }) => !stats.isDirectory());
  if (files.length + edited.size === 0) return [];

  const isOwn = ownFiles(workspace, agent);
  for (const found of new Set([...files, ...edited.values()])) {
    const file = path.join(checkout, found.path);
    if (isOwn(file, found.stats)) found.own = true;
    else if (edited.has(found.path)) noteActivity(workspace, agent, { file });
  }
  const others = files.filter(({ own }) => !own);
  for (const name of yetToBeRecorded(record, others, active?.id)) doomed.delete(name);
  return files.some((file) => doomed.has(file.path)) ? [...doomed.values()] : [];
}

/** The snapshot lacks a file that is new since the last scan. These are the ones that the next scan will record. */
function yetToBeRecorded(record: ChangeRecord, files: FileAtRisk[], session?: string): string[] {
  const small = files.filter(({ stats }) => stats.size <= MAX_FILE_BYTES).map((file) => file.path);
  const covered = ignoringErrors(() =>
    coveredAmong(record, small.filter(isRecordable), ignoreOptions(record, session)),
  );
  return (covered ?? []).filter((name) => !isKnownSecretCopy(record, name));
}

/**
 * Up to `most` files whose bytes the record lacks, most valuable first, or undefined if they cannot be listed. Of a
 * folder with more than that, such as a data set, only the files at its top count. A nested repository has a history
 * of its own.
 */
export function unrecordedFiles(
  { active }: CallContext,
  record: ChangeRecord,
  most: number,
): string[] | undefined {
  // Until the first scan is complete, the snapshot lacks everything.
  const { scannedAt } = readScanState(record);
  if (scannedAt === undefined) return undefined;
  const args = ['ls-files', '-z', '--others', '--directory', `--exclude=/${SESSIONS_DIR}/`];
  const listed = ignoringErrors(() => splitNames(storeGit(record, args, { timeout: MAX_LISTING_MS })));
  if (!listed) return undefined;
  const large = new Snapshot(record).unreadFiles();
  const tracked = new Set(trackedAmong(record, large));
  const untracked = [...listed, ...large.filter((name) => !tracked.has(name))];
  const tops = inPriorityOrder(untracked, String).map((name) => name.replace(/\/$/, ''));
  if (active) tops.unshift(`${SESSIONS_DIR}/${active.id}/${ARTIFACTS_FOLDER}`);
  const names: string[] = [];
  const deadline = steadyNow() + MAX_WALK_MS;
  for (const top of tops) {
    if (steadyNow() > deadline) break;
    const inner: string[] = [];
    for (const { path: name, stats } of filesUnder(record.checkout, top, false, false))
      if (!stats.isDirectory() && inner.push(name) > most) break;
    const chosen = inner.length <= most ? inner : filesAtTop(record, top);
    names.push(...chosen.filter((name) => !isShortLived(name)));
  }
  const first = inPriorityOrder(names, String).slice(0, most);
  const fresh = first.flatMap((name) => {
    const stats = ignoringErrors(() => lstatOf(path.join(record.checkout, name)));
    return stats && stats.ctimeMs >= scannedAt - CLOCK_SLACK_MS ? { path: name, stats } : [];
  });
  const covered = new Set(fresh.length > 0 ? yetToBeRecorded(record, fresh, active?.id) : []);
  return first.filter((name) => !covered.has(name));
}

function filesAtTop(record: ChangeRecord, folder: string): string[] {
  return entriesOf(record, folder).flatMap(({ path: name, stats }) => (stats.isDirectory() ? [] : name));
}

/** Empty for a folder with too many entries to look at often. */
function entriesOf({ checkout }: ChangeRecord, folder: string): FileAtRisk[] {
  const entries = ignoringErrors(() => listFolder(path.join(checkout, folder))) ?? [];
  if (entries.length > MAX_FOLDER_ENTRIES) return [];
  return entries.flatMap((entry) => {
    const name = path.posix.join(folder, entry.name);
    const stats = ignoringErrors(() => lstatOf(path.join(checkout, name)));
    return stats && !isRegenerated(name, stats.isDirectory()) ? { path: name, stats } : [];
  });
}

/** The unrecorded files that somebody else has put in these folders since that time. Usually it costs a `stat` each. */
export function newFilesIn(
  { guard, agent, active }: CallContext,
  record: ChangeRecord,
  folders: string[],
  since: number,
): string[] {
  const { checkout } = record;
  const fresh = folders
    .filter((folder) => (ignoringErrors(() => lstatOf(path.join(checkout, folder)))?.mtimeMs ?? 0) >= since)
    .flatMap((folder) => entriesOf(record, folder))
    .filter(({ stats }) => (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) >= since)
    .flatMap((entry) => (entry.stats.isDirectory() ? entriesOf(record, entry.path) : entry))
    .filter(({ path: name, stats }) => stats.isFile() && !isShortLived(name) && !isOutOfScope(name, stats));
  if (fresh.length === 0) return [];
  const [snapshot, isOwn] = [new Snapshot(record), ownFiles(guard.workspace, agent)];
  const others = fresh
    .filter(({ path: name, stats }) => !snapshot.entry(name) && !isOwn(path.join(checkout, name), stats))
    .map((file) => file.path);
  if (others.length === 0) return [];
  const covered = ignoringErrors(() => coveredAmong(record, others, ignoreOptions(record, active?.id)));
  return others.filter((name) => covered?.includes(name) === false);
}

/**
 * Whether this removal is part of a move within the checkout, and the same call does not then destroy the moved file.
 */
function isRenamed(change: FileChange, changes: FileChange[], checkout: string): boolean {
  if (change.action !== 'remove') return false;
  const arrivals = changes.filter(({ movedFrom }) => movedFrom === change.path);
  const survives = (arrival: FileChange): boolean =>
    within(checkout, arrival.path) !== undefined &&
    changes
      .slice(changes.indexOf(arrival) + 1)
      .filter(
        ({ action, movedFrom }) => action === 'remove' || (action === 'write' && movedFrom !== change.path),
      )
      .every(
        (later) =>
          later === change ||
          (within(later.path, arrival.path) ?? within(arrival.path, later.path)) === undefined,
      );
  return arrivals[0] !== undefined && survives(arrivals[0]);
}

function isInNestedRepository({ checkout }: ChangeRecord, name: string): boolean {
  const top = name.includes('/') ? checkoutOf(path.dirname(path.join(checkout, name)))?.top : undefined;
  const inner = top && within(checkout, top);
  // A build folder can hold the clones of dependencies.
  return Boolean(inner) && !isRegenerated(inner ?? '', true);
}

/** The path and all under it, without what is regenerated, the checkout's own repository and the guard's files. */
function* filesUnder(
  checkout: string,
  name: string,
  isNested: boolean,
  entersRepositories = true,
): Generator<FileAtRisk> {
  const file = path.join(checkout, name);
  const stats = ignoringErrors(() => lstatOf(file));
  if (!stats || isRegenerated(name, stats.isDirectory(), isNested) || isOutOfScope(name, stats)) return;
  if (stats.isFile() || stats.isSymbolicLink()) yield { path: name, stats };
  if (!stats.isDirectory() || REGENERATED_MARKS.some((mark) => exists(path.join(file, mark)))) return;
  const holdsRepository = name !== '' && exists(path.join(file, '.git'));
  if (holdsRepository && !entersRepositories) return;
  if (name !== '') yield { path: name, stats };
  for (const entry of ignoringErrors(() => listFolder(file)) ?? [])
    yield* filesUnder(
      checkout,
      path.posix.join(name, entry.name),
      isNested || holdsRepository,
      entersRepositories,
    );
}

function isOutOfScope(name: string, stats: fs.Stats): boolean {
  const [top] = name.split('/');
  if (top === '.git' || top === GUARD_DIR || name.endsWith('.git/index.lock')) return true;
  if (top === SESSIONS_DIR && stats.isDirectory()) return false;
  return name !== '' && !isRecordable(name.replace(/\/\.git(?=\/|$)/g, '/git'));
}
