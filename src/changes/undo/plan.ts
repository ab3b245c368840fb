// Works out what an undo would write, without writing it.
import fs from 'node:fs';
import path from 'node:path';
import { Disk } from '../capture/disk.js';
import { type Change, type FileEntry, type Version, versionOf } from '../rules/change.js';
import { revert, type Target } from '../rules/revert.js';
import { isRecordable } from '../rules/scope.js';
import type { ChangeRecord } from '../store/location.js';
import { fileAt } from '../store/names.js';
import { blobId } from '../store/objects.js';
import type { Choice, Chosen } from './choose.js';

/** A file that an undo leaves as it is. */
export interface Conflict {
  path: string;
  /**
   * `changed`: somebody has since changed the same lines. `in-the-way`: something else has the path.
   * `not-kept`: the earlier bytes were not stored. `cannot-store`: the present bytes cannot be.
   * `cannot-write`: the system refused the write.
   */
  reason: 'changed' | 'in-the-way' | 'not-kept' | 'cannot-store' | 'cannot-write';
  /** For `changed`: by which changes. Undefined stands for an edit that the record did not see. */
  by?: (Change | undefined)[];
}

/** One file's part of an undo. It has two entries if it takes a rename back. */
export interface Restoration {
  entries: FileEntry[];
  undoes: Change[];
}

export interface UndoPlan {
  restorations: Restoration[];
  conflicts: Conflict[];
  shared: Change[];
  /** The changes that it takes back unasked: see `planRecovery`. */
  added?: Set<Change>;
  /** Has the bytes of every version in `restorations`. */
  read(version: Version): Buffer | undefined;
}

interface Move {
  from: { path: string; version?: Version };
  to: { path: string; version?: Version };
  undoes: Change[];
}

export function planUndo(record: ChangeRecord, { histories, chosen, shared }: Choice): UndoPlan {
  const { blobs } = histories;
  const conflicts: Conflict[] = [];
  const versionFor = ({ version, merged }: Target): Version | undefined => {
    if (!merged) return version;
    const made = versionOf(merged.mode, blobId(merged.bytes));
    blobs.remember(made, merged.bytes);
    return made;
  };
  const moveFor = ({ file, steps, committed, isClean }: Chosen): Move[] => {
    const reversal = revert(file, steps, { read: blobs.read, committed });
    if (reversal.kind === 'conflict' && !isClean)
      conflicts.push({ path: file.now.path, reason: 'changed', by: reversal.by });
    if (reversal.kind !== 'restore') return [];
    const to = { path: reversal.target.path, version: versionFor(reversal.target) };
    // If an earlier undo was killed halfway through a rename, the old name is back already, so only remove the new one.
    if (to.path !== file.now.path && new Disk(record.checkout).read(to.path)?.version === to.version)
      to.version = undefined;
    return [{ from: file.now, to, undoes: steps.flatMap(({ change }) => change ?? []) }];
  };
  // Preload the target version of each file, and all versions of the files that need a merge.
  blobs.load(chosen.flatMap(({ steps }) => steps[0]?.before.version ?? []));
  histories.preload(
    chosen.filter(({ file, steps }) => steps.at(-1) !== file.steps.at(-1)).map(({ file }) => file),
  );

  let moves = chosen.flatMap(moveFor).filter(({ from, to }) => {
    const lacks = (version: Version | undefined): boolean => version !== undefined && !blobs.read(version);
    const reason = lacks(to.version) ? 'not-kept' : lacks(from.version) && 'cannot-store';
    if (reason) conflicts.push({ path: from.path, reason });
    return !reason && isRecordable(from.path) && isRecordable(to.path);
  });
  // Repeat until stable: a file that cannot move may in turn block another.
  for (let blocked = blockedAmong(record, moves); blocked.size > 0; blocked = blockedAmong(record, moves)) {
    for (const { to } of blocked) conflicts.push({ path: to.path, reason: 'in-the-way' });
    moves = moves.filter((move) => !blocked.has(move));
  }
  return { restorations: restorationsOf(moves), conflicts, shared, read: blobs.read };
}

function blockedAmong({ checkout }: ChangeRecord, moves: Move[]): Set<Move> {
  const disk = new Disk(checkout);
  const stays = ({ from, to }: Move): boolean => Boolean(from.version && to.version) && from.path === to.path;
  const vacated = new Set(
    moves.filter((move) => move.from.version && !stays(move)).map(({ from }) => from.path),
  );
  const empties = (name: string): boolean =>
    disk.lstat(name)?.isDirectory()
      ? fs.readdirSync(fileAt(checkout, name)).every((inner) => empties(`${name}/${inner}`))
      : vacated.has(name);
  const taken = new Set<string>();
  const isFree = (name: string): boolean => {
    if (taken.has(name) || (disk.lstat(name) && !empties(name))) return false;
    for (let folder = path.posix.dirname(name); folder !== '.'; folder = path.posix.dirname(folder)) {
      const stats = disk.lstat(folder);
      if (taken.has(folder) || (stats && !stats.isDirectory() && !vacated.has(folder))) return false;
    }
    taken.add(name);
    return true;
  };
  const arriving = moves.filter((move) => move.to.version && !stays(move));
  // Shortest first, so that a file is placed before any that would need its name for a folder.
  arriving.sort((a, b) => a.to.path.length - b.to.path.length);
  return new Set(arriving.filter(({ to }) => !isFree(to.path)));
}

/** Moves that share a path, as when a rename over a file is taken back, are done together or not at all. */
function restorationsOf(moves: Move[]): Restoration[] {
  const byPath = new Map<string, Restoration>();
  for (const { from, to, undoes } of moves) {
    const paths = [from, to].filter(({ version }) => version).map((state) => state.path);
    const joined = [...new Set(paths.flatMap((name) => byPath.get(name) ?? []))];
    const entries = new Map(joined.flatMap((other) => other.entries).map((entry) => [entry.path, entry]));
    if (from.version)
      entries.set(from.path, { ...entries.get(from.path), path: from.path, before: from.version });
    const source = from.version && from.path !== to.path ? from.path : undefined;
    if (to.version)
      entries.set(to.path, { ...entries.get(to.path), path: to.path, after: to.version, from: source });
    const restoration = {
      entries: [...entries.values()],
      undoes: [...joined.flatMap((other) => other.undoes), ...undoes],
    };
    for (const name of entries.keys()) byPath.set(name, restoration);
  }
  return [...new Set(byPath.values())];
}
