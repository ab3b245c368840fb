// Compares a baseline with the checkout: stores what is new, and gives what has gone a copy of its own.
import fs from 'node:fs';
import path from 'node:path';
import { newChangeId } from '../changes/capture/grouping.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { isUnread } from '../changes/store/objects.js';
import { Snapshot } from '../changes/store/snapshot.js';
import { steadyNow, timeLeft } from '../lib/caller.js';
import { ignoringErrors } from '../lib/errors.js';
import { listFolder, lstatOf, readText } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, stampOf } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { unrecordedFiles } from './at-risk.js';
import { noteActivity, ownFiles } from './own-files.js';
import {
  hasCollapsed,
  inPriorityOrder,
  isDatabase,
  isLikelyOutput,
  isSettingsFile,
  keepsEveryLine,
  MAX_COPY_BYTES,
} from './rules.js';
import {
  bytesFile,
  type Copy,
  changedAt,
  forgottenTest,
  isIntact,
  type KeptFile,
  publishCopy,
  readCopies,
  storeFile,
  updateCopy,
} from './store.js';

/** Each of these costs every command a `stat`. */
export const MAX_IN_NOTE = 50;
export const MAX_FILES = 1000;
const MAX_FILE_BYTES = 100 * 1024 * 1024;
const LARGE_FILE_BYTES = 10 * 1024 * 1024;
const MAX_SETTINGS_BYTES = 256 * 1024;
/** What is not copied in this time is left for the next turn. */
const MAX_COPY_MS = 3000;

export type Stamps = [name: string, stamp: string][];

/** What one check works on. */
export interface Scope {
  context: CallContext;
  record: ChangeRecord;
  folder: string;
  baseline: Copy;
}

export function statsOf({ checkout }: ChangeRecord, name: string): fs.Stats | undefined {
  return ignoringErrors(() => lstatOf(path.join(checkout, name)));
}

export function stampsOf(record: ChangeRecord, names: string[]): Stamps {
  return [...new Set(names)].flatMap((name): Stamps => {
    const stats = statsOf(record, name);
    return stats ? [[name, stampOf(stats)]] : [];
  });
}

/** A database that is made afresh may be as large as the one that had the data. */
export function wasReset(name: string, size: number, at: number, now: fs.Stats | undefined): boolean {
  return hasCollapsed(size, now?.size) || (isDatabase(name) && (now?.birthtimeMs ?? 0) > at);
}

interface Update {
  checks(name: string): boolean;
  /** The files whose present versions are to be kept, most valuable first. */
  wanted: string[];
  /** Unchanged files that are not wanted leave the baseline. */
  dropsOthers: boolean;
}

/** Returns the baseline's new files, and the id of the copy that has the lost ones. */
export function update(
  scope: Scope,
  { checks, wanted, dropsOthers }: Update,
): { files: KeptFile[]; lost?: string } {
  const { context, record, folder, baseline } = scope;
  const isWanted = new Set(wanted);
  const [lost, replaced, staying]: [KeptFile[], KeptFile[], KeptFile[]] = [[], [], []];
  for (const file of baseline.files) {
    const seemsLost = checks(file.path) && isLost(scope, file);
    if (!checks(file.path)) staying.push(file);
    else if (!seemsLost && !isWanted.has(file.path)) staying.push(...(dropsOthers ? [] : [file]));
    else {
      const stats = statsOf(record, file.path);
      if (stats && isIntact(record.checkout, file)) staying.push(restamped(scope, file, stats));
      else (seemsLost ? lost : replaced).push(file);
    }
  }
  const { moved, gone } = findMoved(scope, withoutCopied(scope, lost));
  const lostId = retire(scope, gone);
  staying.push(...moved.filter((file) => !staying.some((other) => other.path === file.path)));
  retire(scope, replaced);
  const files = inPriorityOrder([...staying, ...addFiles(scope, staying, wanted)], (file) => file.path);
  if (JSON.stringify(files) !== JSON.stringify(baseline.files))
    updateCopy(folder, {
      ...baseline,
      at: context.guard.now().toISOString(),
      worktree: record.worktree,
      files,
    });
  return { files, lost: lostId };
}

/** A command that makes a file again with the same bytes, as `git stash --all` and `pop` do, does not come to own it. */
function restamped({ context: { guard, agent }, record }: Scope, file: KeptFile, stats: fs.Stats): KeptFile {
  if (!file.madeBy && stats.birthtimeMs > changedAt(file))
    noteActivity(guard.workspace, agent, { file: path.join(record.checkout, file.path) });
  return { ...file, stamp: stampOf(stats) };
}

/** Tools rewrite ignored files all the time, so only a settings file counts as lost when some of its lines are. */
function isLost({ record, folder, baseline }: Scope, file: KeptFile): boolean {
  const stats = statsOf(record, file.path);
  if (stats && stampOf(stats) === file.stamp) return false;
  if (
    !stats?.isFile() ||
    !isSettingsFile(file.path) ||
    Math.max(stats.size, file.size ?? 0) > MAX_SETTINGS_BYTES
  )
    return wasReset(file.path, file.size ?? 0, changedAt(file), stats);
  const bytes = bytesFile(folder, baseline, file);
  const now = ignoringErrors(() => readText(path.join(record.checkout, file.path)));
  return bytes !== undefined && !keepsEveryLine(readText(bytes) ?? '', now ?? '');
}

/** Leaves out the files that a call or an undo has already copied. Those are reported with that copy. */
export function withoutCopied({ context, record, folder }: Scope, lost: KeptFile[]): KeptFile[] {
  if (lost.length === 0) return [];
  const copied = readCopies(folder)
    .filter(({ kind, worktree }) => (kind === 'call' || kind === 'undo') && worktree === record.worktree)
    .flatMap(({ files }) => files);
  // The artifacts of a session that has ended may have gone to the archive.
  const isOfEndedSession = (name: string): boolean =>
    name.startsWith(`${SESSIONS_DIR}/`) && name.split('/')[1] !== context.active?.id;
  return lost.filter(
    (file) =>
      !isOfEndedSession(file.path) &&
      !copied.some((other) => other.path === file.path && changedAt(other) >= changedAt(file)),
  );
}

/** Tells the files that were only renamed, which are given their new paths, from those that are gone. */
function findMoved({ context, record }: Scope, lost: KeptFile[]): { moved: KeptFile[]; gone: KeptFile[] } {
  const [moved, gone]: [KeptFile[], KeptFile[]] = [[], []];
  if (lost.length === 0) return { moved, gone };
  const siblings = [...new Set(lost.map((file) => path.posix.dirname(file.path)))].flatMap((above) =>
    listFolder(path.join(record.checkout, above)).map(({ name }) => path.posix.join(above, name)),
  );
  // A rename keeps all of the stamp but its last part, the change time.
  const identity = (stamp = ''): string => stamp.replace(/\S+$/, '');
  const places = stampsOf(record, [...siblings, ...(unrecordedFiles(context, record, MAX_FILES) ?? [])]);
  const present = new Map(places.map(([name, stamp]) => [identity(stamp), name]));
  for (const file of lost) {
    const name = present.get(identity(file.stamp));
    if (name) moved.push({ ...file, path: name });
    else gone.push(file);
  }
  return { moved, gone };
}

/**
 * Moves these versions from the baseline to a new copy, and returns its id. Hard links mean that it takes no extra
 * space.
 */
export function retire(
  { context, record, folder, baseline }: Scope,
  versions: KeptFile[],
): string | undefined {
  const files = versions.filter((file) => bytesFile(folder, baseline, file));
  if (files.length === 0) return undefined;
  const at = context.guard.now().toISOString();
  const head = { id: newChangeId(), kind: 'version', at, endedAt: at, worktree: record.worktree } as const;
  publishCopy(folder, head, (draft) => {
    for (const name of new Set(files.map(({ sha256 = '' }) => sha256)))
      fs.linkSync(path.join(folder, baseline.id, name), path.join(draft, name));
    return files;
  });
  return head.id;
}

/** Stores the wanted files that the baseline lacks, as far as its limits allow. */
function addFiles(
  { context, record, folder, baseline }: Scope,
  held: KeptFile[],
  wanted: string[],
): KeptFile[] {
  const { guard, agent } = context;
  const isHeld = new Set(held.map((file) => file.path));
  const names = [...new Set(wanted)].filter((name) => !isHeld.has(name));
  if (names.length === 0) return [];
  const [snapshot, isOwn] = [new Snapshot(record), ownFiles(guard.workspace, agent)];
  const holdsForgotten = forgottenTest(guard.workspace, record.checkout);
  const deadline = steadyNow() + timeLeft(MAX_COPY_MS);
  let room = held.reduce((left, { size = 0 }) => left - size, MAX_COPY_BYTES);
  const place = path.join(folder, baseline.id);
  fs.mkdirSync(place, { recursive: true, mode: 0o700 });
  // Large files come last, smallest first, so that a data set leaves room for the rest.
  const weightOf = (stats?: fs.Stats): number => Math.max(stats?.size ?? 0, LARGE_FILE_BYTES);
  const queue = names
    .map((name) => ({ name, stats: statsOf(record, name) }))
    .sort((a, b) => weightOf(a.stats) - weightOf(b.stats));
  return queue.flatMap(({ name, stats }, index): KeptFile | [] => {
    const file = path.join(record.checkout, name);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return [];
    if (!isUnread(snapshot.version(name) ?? '') && snapshot.entry(name)) return [];
    const mostBytes = isLikelyOutput(name, stats.mode) ? LARGE_FILE_BYTES : MAX_FILE_BYTES;
    if (stats.size > Math.min(room, mostBytes) || steadyNow() > deadline) return [];
    if (physicalPath(path.dirname(file)) !== path.dirname(file)) return [];
    // Store an entry without contents, so that the file is not read again until it changes.
    if (holdsForgotten(name)) return { path: name, type: 'file', stamp: stampOf(stats) };
    // If this fails, the next turn tries again, and a call that names the file makes a copy of its own or is stopped.
    const stored = ignoringErrors(() => storeFile(file, place, index < MAX_IN_NOTE, deadline));
    room -= stored?.size ?? 0;
    const madeBy = isOwn(file, stats) ? (agent.parent ?? agent.id) : undefined;
    return stored ? { path: name, madeBy, ...stored } : [];
  });
}
