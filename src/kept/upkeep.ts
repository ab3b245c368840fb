// Removes kept copies: when they expire, when there are too many, and when a person asks to forget them.
import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { openRecord } from '../changes/open.js';
import { checkoutFor } from '../changes/store/location.js';
import { keptRoot } from '../lib/environment.js';
import { groupBy } from '../lib/lists.js';
import { exists, listFolder, lstatOf, readNote, removeFile, writeNote } from '../workspace/files.js';
import { isSettingsFile, listFiles } from './rules.js';
import {
  bytesFile,
  type Copy,
  type KeptFile,
  keptFolder,
  limitsOf,
  type PlaceNote,
  readCopies,
  removeCopy,
  removeDrafts,
  updateCopy,
  withCopiesLocked,
} from './store.js';

const HOUR_MS = 3_600_000;
const RECENT_VERSIONS = 2;
const EXPIRY_NOTE = 'expiry.json';

/**
 * Applies the workspace's limits to its copies. It also notes when they will all have expired, so that another
 * workspace's hook can remove them if this one is deleted or no longer used.
 */
export function expireCopies(guard: Guard, folder: string): void {
  const { keepFor, mostBytes } = limitsOf(guard.config);
  const now = guard.now().getTime();
  const record = openRecord(guard);
  const isCurrent = ({ kind, worktree }: Copy): boolean =>
    kind === 'baseline' && checkoutFor(record, worktree).worktree === worktree;
  const sizeOf = ({ files }: Copy): number => files.reduce((total, { size = 0 }) => total + size, 0);
  const isScratch = ({ kind, reported }: Copy): boolean => kind !== 'undo' && !reported;
  // In order of priority: newest first, with the copies that were never reported to anyone at the end.
  const copies = withCopiesLocked(folder, () => thinVersions(folder))
    .filter((copy) => !isCurrent(copy))
    .reverse()
    .sort((a, b) => Number(isScratch(a)) - Number(isScratch(b)));
  let total = 0;
  for (const copy of copies) {
    const isOld = now - Date.parse(copy.endedAt ?? copy.at) > keepFor;
    if (!isOld) total += sizeOf(copy);
    if (!isOld && (total <= mostBytes || !copy.endedAt || copy === copies[0])) continue;
    removeCopy(folder, copy.id);
    if (isOld || !copy.reported) continue;
    const names = listFiles(copy.files.flatMap((file) => (file.sha256 ? file.path : [])));
    guard.notify({
      kind: 'warning',
      message: `Kept copies are over their size limit, so that of ${names} was dropped.`,
    });
  }
  removeDrafts(folder, Date.now() - HOUR_MS);
  for (const { name } of listFolder(path.join(folder, 'open')))
    if (!lstatOf(path.join(folder, path.extname(name).slice(1)))) removeFile(path.join(folder, 'open', name));
  // Allow an extra day, since the current turn can go on making copies for hours.
  const expiresAt = Math.min(now + keepFor + 24 * HOUR_MS, Number.MAX_SAFE_INTEGER);
  writeNote(path.join(folder, EXPIRY_NOTE), { expiresAt });
}

/**
 * A server's database changes in every turn. Of the versions that nobody was told of, a file keeps its newest two and
 * the first of each day, and a settings file all. Returns the copies that are left, oldest first.
 */
function thinVersions(folder: string): Copy[] {
  const copies = readCopies(folder);
  const versions = copies
    .filter(({ kind, reported }) => kind === 'version' && !reported)
    .flatMap((copy) => copy.files.flatMap((file) => (isSettingsFile(file.path) ? [] : { copy, file })));
  const surplus = new Set<KeptFile>();
  for (const ofFile of groupBy(versions, ({ copy, file }) => `${copy.worktree}/${file.path}`).values()) {
    const byDay = groupBy(ofFile.slice(0, -RECENT_VERSIONS), ({ copy }) => copy.at.slice(0, 10));
    for (const [, ...later] of byDay.values()) for (const { file } of later) surplus.add(file);
  }
  return copies.flatMap((copy) => {
    const files = copy.files.filter((file) => !surplus.has(file));
    if (files.length < copy.files.length) updateCopy(folder, { ...copy, files });
    return files.length > 0 ? { ...copy, files } : [];
  });
}

/** Removes the copies of the workspaces that have not been used for as long as they keep copies. */
export function removeAbandonedCopies(guard: Guard, own: string | undefined): void {
  const root = keptRoot(guard.env);
  for (const entry of root ? listFolder(root) : []) {
    const folder = path.join(root ?? '', entry.name);
    const pointsTo = entry.isFile() && readNote<PlaceNote>(folder)?.folder;
    if (pointsTo && !exists(path.join(root ?? '', pointsTo))) removeFile(folder);
    if (!entry.isDirectory() || folder === own) continue;
    const noted = readNote<{ expiresAt?: number }>(path.join(folder, EXPIRY_NOTE))?.expiresAt;
    const expiresAt = noted ?? (lstatOf(folder)?.mtimeMs ?? 0) + limitsOf(guard.config).keepFor;
    if (expiresAt < guard.now().getTime()) fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** One file of one copy. */
export interface KeptVersion {
  /** Undefined in a baseline, which undoes no change. */
  id?: string;
  path: string;
}

/**
 * Deletes the kept files that `isForgotten` chooses, by their path in the checkout or by the file that has their
 * bytes. The bytes go first, so that a run which is cut short leaves none that a second cannot find.
 */
export function forgetCopies(
  guard: Guard,
  isForgotten: (name: string, bytesFile: string) => boolean,
  dryRun: boolean,
  isNameForgotten: (name: string) => boolean = () => false,
): KeptVersion[] {
  const folder = keptFolder(openRecord(guard));
  if (!folder || !exists(folder)) return [];
  const forgetIn = (copy: Copy): KeptVersion[] => {
    const doomed = copy.files.filter((file) => {
      const bytes = bytesFile(folder, copy, file);
      return isNameForgotten(file.path) || (bytes && isForgotten(file.path, bytes));
    });
    // A hook that was killed may have left bytes in a baseline that its list does not name.
    if (!dryRun && (doomed.length > 0 || copy.kind === 'baseline')) {
      const gone = new Set(doomed.flatMap((file) => bytesFile(folder, copy, file) ?? []));
      for (const bytes of gone) removeFile(bytes);
      // The entry stays, so that an undo can say `not-kept`. Its hash would confirm a guess at the secret.
      const files = copy.files
        .filter((file) => !isNameForgotten(file.path))
        .map((file) =>
          bytesFile(folder, copy, file) ? file : { ...file, size: undefined, sha256: undefined },
        );
      updateCopy(folder, { ...copy, files });
    }
    return doomed.map((file) => ({ id: copy.kind === 'baseline' ? undefined : copy.id, path: file.path }));
  };
  if (dryRun) return readCopies(folder).flatMap(forgetIn);
  return withCopiesLocked(folder, () => {
    removeDrafts(folder);
    return readCopies(folder).flatMap(forgetIn);
  });
}
