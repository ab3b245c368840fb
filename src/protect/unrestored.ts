// Destroyed work that nobody has restored, for `status`.
import type { Guard } from '../agents/guard.js';
import { Disk } from '../changes/capture/disk.js';
import { readChanges } from '../changes/histories.js';
import { whyNotRecording } from '../changes/open.js';
import { blobOf, type Change, type FileEntry } from '../changes/rules/change.js';
import { type ChangeRecord, checkoutFor, locateRecord } from '../changes/store/location.js';
import { needleFor } from '../changes/store/log.js';
import { type LostFile, listLosses, lostFiles } from '../changes/store/losses.js';
import { BlobReader } from '../changes/store/objects.js';
import { isLikelyOutput } from '../kept/rules.js';
import { isIntact, keptFolder, readCopies } from '../kept/store.js';
import { commandWord } from '../lib/text.js';
import { stillDropped } from './dropped-commits.js';
import { areStillMissing, droppedLines, numberedLines } from './rules/lines.js';

export interface DestroyedWork {
  /** The id of the change, of the kept copy, or of git's dropped commit or stash. */
  change: string;
  at: string;
  /** The agent whose call destroyed it, if that is known. */
  agent?: string;
  files: LostFile[];
  /** The command that brings it back. */
  undo: string;
}

/** Newest first. */
export function unrestoredWork(guard: Guard): DestroyedWork[] {
  if (whyNotRecording(guard)) return [];
  const record = locateRecord(guard.workspace, guard.env);
  const copies = readCopies(keptFolder(record))
    .filter(({ reported }) => reported)
    .map(({ id, kind, at, agent, files, worktree }) => {
      const { checkout } = checkoutFor(record, worktree);
      const lost = files
        .filter((file) => file.sha256 && !file.own && !file.restored)
        .filter((file) => kind === 'call' || !isLikelyOutput(file.path, file.mode))
        .filter((file) => !isIntact(checkout, file));
      return { change: id, at, agent, files: lost.map(({ path }) => ({ path })) };
    });
  return [...recordedLosses(record), ...copies]
    .map(
      (work): DestroyedWork => ({ ...work, undo: `session-guard undo --change ${commandWord(work.change)}` }),
    )
    .concat(stillDropped(guard, record))
    .filter(({ files }) => files.length > 0)
    .sort((a, b) => b.at.localeCompare(a.at));
}

function recordedLosses(record: ChangeRecord): Omit<DestroyedWork, 'undo'>[] {
  const ids = listLosses(record);
  if (ids.length === 0) return [];
  const changes = readChanges(record, { holding: ids.map(needleFor) });
  const blobs = new BlobReader(record);
  const losses = ids.flatMap((id) => {
    const parts = changes.filter((change) => change.id === id);
    const undone = changes.filter(({ undoes }) => undoes?.includes(id)).flatMap(({ files }) => files);
    const entries = parts.flatMap(({ files }) => files);
    const files = lostFiles(record, id).flatMap((file) => {
      const entry = entries.find(({ path }) => path === file.path);
      return entry && !undone.some(({ path }) => path === file.path) ? { file, entry } : [];
    });
    return parts[0] ? { change: parts[0], files } : [];
  });
  const entries = losses.flatMap(({ files }) => files.map(({ entry }) => entry));
  blobs.load(entries.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  return losses.map(({ change, files }) => ({
    change: change.id,
    at: change.at,
    agent: change.agent,
    files: files.filter(({ entry }) => isStillLost(record, change, entry, blobs)).map(({ file }) => file),
  }));
}

/** Work can also come back with no undo, as from a stash. Without its bytes there is no undo to offer. */
function isStillLost(record: ChangeRecord, change: Change, entry: FileEntry, { read }: BlobReader): boolean {
  const old = entry.before ? read(entry.before) : undefined;
  const present = new Disk(checkoutFor(record, change.worktree).checkout).read(entry.path);
  // The lost work was a deletion in a removed worktree. It is still lost while the file exists.
  if (!entry.before) return present !== undefined;
  if (!old) return false;
  if (!present) return true;
  if (blobOf(present.version) === blobOf(entry.before)) return false;
  if (old.includes(0)) return true;
  const left = (entry.after && read(entry.after)?.toString()) ?? '';
  const lost = droppedLines(numberedLines(old.toString()), left);
  return lost.length === 0
    ? present.version === entry.after
    : areStillMissing(lost, left, present.bytes?.toString() ?? '');
}
