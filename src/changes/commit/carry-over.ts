// Carries a new commit over to the project's index and working tree, around the work of others that is in them.
import path from 'node:path';
import { removeFile, writeSynced } from '../../workspace/files.js';
import { physicalPath } from '../../workspace/paths.js';
import { Disk } from '../capture/disk.js';
import { putInPlace } from '../undo/apply.js';
import { entriesOf, type PlannedFile } from './plan.js';
import { type Differences, type Entries, idOf, type ProjectGit } from './project-git.js';
import { withEdits } from './rules/merge.js';
import type { Blob } from './rules/pick-file.js';

export interface Committed {
  files: PlannedFile[];
  /** `all` is the diff from the parent to the commit, and `byHooks` from the chosen lines to the commit. */
  all: Differences;
  byHooks: Differences;
}

/** The index updates that bring in the new commit while keeping staged exactly what others had staged. */
export function indexUpdatesFor(
  git: ProjectGit,
  staged: Differences,
  { files, all, byHooks }: Committed,
): Entries {
  const mixed = files.filter(({ names }) => names.some((name) => staged.has(name)));
  const spared = new Set([...staged.keys(), ...mixed.flatMap(({ names }) => names)]);
  const plain = [...all].flatMap(([name, { after }]) => (spared.has(name) ? [] : [[name, after] as const]));
  const blobsIn = (side: Differences): Map<string, Blob> =>
    git.readBlobs(mixed.flatMap(({ names }) => names).map((name) => [name, side.get(name)?.after]));
  const [stagedBlobs, hooksBlobs] = [blobsIn(staged), blobsIn(byHooks)];
  const picked = mixed.flatMap(({ names, base: committed, result: chosen, pickOn }) => {
    const inIndex = (name: string): Blob | undefined =>
      name === committed?.path && !staged.has(name) ? committed : stagedBlobs.get(name);
    const base = names.map(inIndex).find(Boolean);
    const { result, conflict } = pickOn(base);
    if (conflict || (!base && committed)) return [];
    const formatted = chosen && hooksBlobs.get(chosen.path)?.bytes;
    if (result?.bytes && chosen?.bytes && formatted)
      result.bytes = withEdits(result.path, result.bytes, chosen.bytes, formatted).bytes;
    return { base, result };
  });
  return new Map([...entriesOf(git, picked), ...plain]);
}

/** Makes in the working tree the changes that hooks made to the commit. Returns the files where some did not fit. */
export function mergeBack(git: ProjectGit, byHooks: Differences): string[] {
  return [...byHooks].flatMap(([name, { before, after }]) =>
    mergeFile(git, name, before, after) ? [] : name,
  );
}

/** Returns whether the file on disk now has the whole change from the entry `before` to the entry `after`. */
function mergeFile(git: ProjectGit, name: string, before?: string, after?: string): boolean {
  const { top } = git.repository;
  const file = path.join(top, name);
  const isRegular = [before, after].every((entry) => !entry || entry.startsWith('100'));
  if (!isRegular || physicalPath(file) !== file) return false;
  const found = new Disk(top).read(name);
  const isGoneOrUnreadable = found ? !found.bytes : before;
  if (isGoneOrUnreadable) return !after;
  const present = found?.bytes ?? Buffer.alloc(0);
  const checkedOut = (entry: string | undefined): Buffer =>
    entry ? git.run(['cat-file', '--filters', `--path=${name}`, idOf(entry)]) : Buffer.alloc(0);
  const [old, fresh] = [checkedOut(before), checkedOut(after)];
  if (!after) return present.equals(old) && removeFile(file);
  if (!before && found) return present.equals(fresh);

  // Git may check a file out with other line ends than it has on disk.
  const end = present.includes('\r\n') ? '\r\n' : '\n';
  const converts = found && old.includes('\r\n') !== present.includes('\r\n') && !old.includes(0);
  const like = (bytes: Buffer): Buffer =>
    converts ? Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, end), 'latin1') : bytes;
  const { bytes, isWhole } = withEdits(name, present, like(old), like(fresh));
  const keepsMode = found && before?.slice(0, 6) === after.slice(0, 6);
  const draft = path.join(git.scratch, 'merged');
  removeFile(draft);
  writeSynced(draft, bytes, (keepsMode ? Number(found.stats.mode) : Number.parseInt(after, 8)) & 0o777);
  // Somebody may have saved the file meanwhile.
  if (new Disk(top).read(name)?.version !== found?.version) return false;
  putInPlace(top, name, draft);
  return isWhole;
}
