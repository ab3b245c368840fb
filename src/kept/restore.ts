// Puts kept files back. What is in their place is kept first, as a copy that reverses the undo.

import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { newChangeId } from '../changes/capture/grouping.js';
import type { ChangedFile } from '../changes/queries.js';
import type { UndoConflict } from '../changes/rules/conflict.js';
import type { ChangeRecord } from '../changes/store/location.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { errnoOf, ignoringErrors } from '../lib/errors.js';
import { groupBy } from '../lib/lists.js';
import { copyFile } from '../workspace/files/copy.js';
import {
  exists,
  lstatOf,
  makeFolder,
  removeFile,
  rename,
  uniqueToken,
  viaTemporary,
} from '../workspace/files.js';
import { upward, within } from '../workspace/paths.js';
import { stateFile } from '../workspace/workspace.js';
import {
  bytesFile,
  type Copy,
  forgottenTest,
  hashFile,
  isIntact,
  type KeptFile,
  readCopy,
  updateCopy,
  withCopiesLocked,
  writeCopy,
} from './store.js';

export interface Restorable {
  copy: Copy;
  file: KeptFile;
}

export interface Restored {
  /** The copy that reverses this. */
  id?: string;
  files: ChangedFile[];
  conflicts: UndoConflict[];
}

/** Restores files into the record's checkout. Each file is replaced in one step, so a second run finishes a first. */
export function restoreFiles(
  guard: Guard,
  { checkout, worktree }: ChangeRecord,
  folder: string,
  wanted: Restorable[],
  { id, dryRun, by }: { id?: string; dryRun?: boolean; by?: AgentIdentity },
): Restored {
  const result: Restored = { files: [], conflicts: [] };
  const leave = ({ path: name }: KeptFile, reason: UndoConflict['reason']): [] => {
    result.conflicts.push({ path: name, reason, agent: null, change: null });
    return [];
  };
  const holdsForgotten = forgottenTest(guard.workspace, checkout);
  const plan = wanted.flatMap(({ copy, file }) => {
    if (isBlocked(checkout, file)) return leave(file, 'in-the-way');
    if (isIntact(checkout, file)) return [];
    const bytes = bytesFile(folder, copy, file);
    const needsBytes = file.type === 'file' || file.type === 'link';
    if (needsBytes && (!bytes || hashFile(bytes) !== file.sha256)) return leave(file, 'not-kept');
    if (holdsForgotten(file.path)) return leave(file, 'cannot-store');
    return { file, bytes, isPresent: exists(path.join(checkout, file.path)) };
  });
  const replaced = plan.flatMap(({ file }) => (file.type === 'folder' ? [] : { path: file.path }));
  if (!dryRun && replaced.length > 0) {
    const at = guard.now().toISOString();
    const free = id && !exists(path.join(folder, id)) ? id : newChangeId();
    const head = { id: free, at, endedAt: at, agent: by?.id, parent: by?.parent, worktree };
    result.id = ignoringErrors(() => writeCopy(folder, checkout, { kind: 'undo', ...head }, replaced))?.id;
  }
  for (const { file, bytes, isPresent } of plan) {
    if (!dryRun && isPresent && !result.id) {
      leave(file, 'cannot-store');
      continue;
    }
    try {
      if (!dryRun) putBack(guard, path.join(checkout, file.path), file, bytes);
      const kind = file.type === 'absent' ? 'deleted' : isPresent ? 'modified' : 'added';
      if (file.type !== 'folder') result.files.push({ path: file.path, kind });
    } catch (error) {
      if (!errnoOf(error)) throw error;
      leave(file, 'cannot-write');
    }
  }
  if (!dryRun) markRestored(folder, checkout, wanted);
  return result;
}

function markRestored(folder: string, checkout: string, wanted: Restorable[]): void {
  const back = wanted.filter(({ copy, file }) => copy.reported && isIntact(checkout, file));
  for (const [id, theirs] of groupBy(back, ({ copy }) => copy.id)) {
    const names = new Set(theirs.map(({ file }) => file.path));
    const mark = (file: KeptFile): KeptFile => (names.has(file.path) ? { ...file, restored: true } : file);
    // Without the mark, `status` only lists the file again once it is edited.
    ignoringErrors(() =>
      withCopiesLocked(folder, () => {
        const copy = readCopy(folder, id);
        if (copy) updateCopy(folder, { ...copy, files: copy.files.map(mark) });
      }),
    );
  }
}

/** Only real folders may lead to the file, since a link could lead out of the checkout. */
function isBlocked(checkout: string, { path: name, type }: KeptFile): boolean {
  const file = path.join(checkout, name);
  const stats = lstatOf(file);
  const fits = type === 'folder' ? stats?.isDirectory() : stats?.isFile() || stats?.isSymbolicLink();
  if (!within(checkout, file) || (stats && !fits)) return true;
  return [...upward(path.dirname(file))].some(
    (above) => within(checkout, above) && lstatOf(above)?.isDirectory() === false,
  );
}

function putBack({ workspace }: Guard, target: string, file: KeptFile, bytes: string | undefined): void {
  if (file.type === 'folder') makeFolder(target, (file.mode ?? 0o777) | 0o700);
  if (file.type === 'absent') removeFile(target);
  if (!bytes) return;
  makeFolder(path.dirname(target));
  const publishVia = (draft: string): void => {
    if (file.type === 'link') fs.symlinkSync(fs.readFileSync(bytes), draft);
    else {
      copyFile(bytes, draft);
      fs.chmodSync(draft, file.mode ?? 0o600);
    }
    rename(draft, target);
  };
  try {
    // A draft beside the file would be a secret that git does not ignore, if the undo were killed.
    viaTemporary(stateFile(workspace, uniqueToken()), publishVia);
  } catch (error) {
    if (!['EXDEV', 'EROFS', 'EACCES'].includes(errnoOf(error) ?? '')) throw error;
    viaTemporary(target, publishVia);
  }
}
