import path from 'node:path';
import type { Backup } from '../lifecycle/backup/catalogue.js';
import type { Step } from '../sessions/commit/intent.js';
import type { SessionFolder } from '../sessions/session.js';
import { exists, makePrivateFolder } from '../workspace/files.js';
import { EVENTS_FILE, firstFree, HISTORY_FOLDER } from '../workspace/layout.js';
import { isCopyOf } from './restore-compare.js';

/** Added after the extension, so that no reader takes the copy for a journal, a note or metadata. */
const SUFFIX = '.from-backup';

/** The backup's version of a file that differs. Both paths are relative to the session's folder. */
export interface Copy {
  of: string;
  path: string;
}

/** A name for the copy of each of `differing`: a free one, or one that holds that copy already. */
export function placeCopies(
  backup: Backup,
  tree: string,
  folder: SessionFolder,
  differing: string[],
): Copy[] {
  return differing.map((name) => {
    // The event log is private, and a copy beside it would not be ignored by git.
    const isPrivate = name === EVENTS_FILE;
    if (isPrivate) makePrivateFolder(path.join(folder.path, HISTORY_FOLDER));
    const isTaken = (candidate: string): boolean => {
      const copy = path.join(folder.path, candidate);
      return exists(copy) && !isCopyOf(backup, tree, name, copy);
    };
    return { of: name, path: firstFree(`${isPrivate ? `${HISTORY_FOLDER}/` : ''}${name}${SUFFIX}`, isTaken) };
  });
}

export function copySteps(tree: string, folder: SessionFolder, copies: Copy[]): Step[] {
  return copies
    .map(
      (copy) =>
        ({ do: 'move', path: path.join(tree, copy.of), to: path.join(folder.path, copy.path) }) as const,
    )
    .filter(({ to }) => !exists(to));
}
