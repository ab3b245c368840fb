import fs from 'node:fs';
import path from 'node:path';
import type { Backup } from '../lifecycle/backup/catalogue.js';
import type { SessionFolder } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { bytesAt, closing } from '../workspace/descriptors.js';
import { exists, listFolder, lstatOf, makePrivateFolder, openToRead } from '../workspace/files.js';
import {
  EVENTS_FILE,
  firstFree,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SUMMARY_FILE,
} from '../workspace/layout.js';

const CHUNK_BYTES = 1024 * 1024;
/** Added after the extension, so that no reader takes the copy for a journal, a note or metadata. */
const COPY_SUFFIX = '.from-backup';

/** The backup's version of a file that differs. Both paths are relative to the session's folder. */
export interface Copy {
  of: string;
  path: string;
}

/** The topmost names that both the unpacked `tree` and the session's folder have, with other contents. */
export function differingNames(backup: Backup, tree: string, folder: SessionFolder): string[] {
  function* under(prefix: string): Generator<string> {
    for (const child of listFolder(path.join(tree, prefix))) {
      const name = prefix + child.name;
      const file = path.join(folder.path, name);
      const present = lstatOf(file);
      if (!present || name === IGNORE_FILE) continue;
      // After a backup the guard still edits the metadata and appends to its logs, so those need not be identical.
      const grows = name === EVENTS_FILE || name === SUMMARY_FILE || name.startsWith(`${HISTORY_FOLDER}/`);
      if (present.isDirectory() && child.isDirectory()) yield* under(`${name}/`);
      else if (name === METADATA_FILE) {
        if (readSession(folder).defect?.kind === 'broken') yield name;
      } else if (!holdsSavedVersion(file, backup, tree, name, grows)) yield name;
    }
  }
  return lstatOf(folder.path)?.isDirectory() ? [...under('')].sort() : [];
}

/** Names the copy of a file that differs: a free name, or one that holds that copy already. */
export function placeCopy(backup: Backup, tree: string, folder: SessionFolder, name: string): Copy {
  // The event log is private, and a copy beside it would not be ignored by git.
  const isLog = name === EVENTS_FILE;
  if (isLog) makePrivateFolder(path.join(folder.path, HISTORY_FOLDER));
  const isTaken = (candidate: string): boolean => {
    const copy = path.join(folder.path, candidate);
    return exists(copy) && !holdsSavedVersion(copy, backup, tree, name, isLog);
  };
  return { of: name, path: firstFree(`${isLog ? `${HISTORY_FOLDER}/` : ''}${name}${COPY_SUFFIX}`, isTaken) };
}

/** Whether `file` is the backup's version of `name` or, if it `grows`, starts with that. */
function holdsSavedVersion(
  file: string,
  backup: Backup,
  tree: string,
  name: string,
  grows: boolean,
): boolean {
  const saved = path.join(tree, name);
  const stats = fs.lstatSync(saved);
  if (!grows || !stats.isFile()) return isSame(saved, file);
  // The unpacked event log ends with the `restored` event, which is not part of the backup.
  const size =
    name === EVENTS_FILE ? (backup.files?.find((other) => other.path === name)?.size ?? 0) : stats.size;
  return lstatOf(file)?.isFile() === true && haveSamePrefix(saved, file, size);
}

function isSame(saved: string, present: string): boolean {
  const [first, second] = [fs.lstatSync(saved), lstatOf(present)];
  if (first.isSymbolicLink())
    return second?.isSymbolicLink() === true && fs.readlinkSync(saved) === fs.readlinkSync(present);
  if (first.isDirectory()) {
    const holds = ({ name }: fs.Dirent): boolean => isSame(path.join(saved, name), path.join(present, name));
    return second?.isDirectory() === true && listFolder(saved).every(holds);
  }
  return (
    second?.isFile() === true && first.size === second.size && haveSamePrefix(saved, present, first.size)
  );
}

function haveSamePrefix(first: string, second: string, size: number): boolean {
  const compare = (left: number, right: number): boolean => {
    for (let position = 0; position < size; position += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, size - position);
      if (!bytesAt(left, position, length).equals(bytesAt(right, position, length))) return false;
    }
    return true;
  };
  return closing(openToRead(first), (left) => closing(openToRead(second), (right) => compare(left, right)));
}
