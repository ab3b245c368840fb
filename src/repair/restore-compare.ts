import fs from 'node:fs';
import path from 'node:path';
import type { Backup } from '../lifecycle/backup/catalogue.js';
import type { SessionFolder } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { listFolder, lstatOf, openToRead } from '../workspace/files.js';
import {
  EVENTS_FILE,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SUMMARY_FILE,
} from '../workspace/layout.js';

const CHUNK_BYTES = 1024 * 1024;

/** The topmost names that both the unpacked `tree` and the session's folder have, with other contents. */
export function differingNames(backup: Backup, tree: string, folder: SessionFolder): string[] {
  function* under(prefix: string): Generator<string> {
    for (const child of listFolder(path.join(tree, prefix))) {
      const name = prefix + child.name;
      const present = lstatOf(path.join(folder.path, name));
      if (!present || name === IGNORE_FILE) continue;
      if (present.isDirectory() && child.isDirectory()) yield* under(`${name}/`);
      else if (!isIntact(backup, tree, folder, name)) yield name;
    }
  }
  return lstatOf(folder.path)?.isDirectory() ? [...under('')].sort() : [];
}

/**
 * Whether the present file has lost nothing. After a backup the guard still edits the metadata and appends to its
 * logs, so those need not be identical.
 */
function isIntact(backup: Backup, tree: string, folder: SessionFolder, name: string): boolean {
  if (name === METADATA_FILE) return readSession(folder).defect?.kind !== 'broken';
  const [saved, present] = [path.join(tree, name), path.join(folder.path, name)];
  const grows = name === EVENTS_FILE || name === SUMMARY_FILE || name.startsWith(`${HISTORY_FOLDER}/`);
  if (!grows || !lstatOf(saved)?.isFile()) return isSame(saved, present);
  return lstatOf(present)?.isFile() === true && haveSamePrefix(saved, present, savedSize(backup, tree, name));
}

/** The unpacked event log ends with the `restored` event, which is not part of the backup. */
function savedSize({ files = [] }: Backup, tree: string, name: string): number {
  if (name !== EVENTS_FILE) return fs.lstatSync(path.join(tree, name)).size;
  return files.find((file) => file.path === name)?.size ?? 0;
}

/** Whether `copy` holds the backup's version of `name` already. */
export function isCopyOf(backup: Backup, tree: string, name: string, copy: string): boolean {
  const saved = path.join(tree, name);
  if (name !== EVENTS_FILE) return isSame(saved, copy);
  return lstatOf(copy)?.isFile() === true && haveSamePrefix(saved, copy, savedSize(backup, tree, name));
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
  const descriptors: number[] = [];
  try {
    for (const file of [first, second]) descriptors.push(openToRead(file));
    for (let position = 0; position < size; position += CHUNK_BYTES) {
      const [left, right] = descriptors.map((descriptor) => {
        const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - position));
        return chunk.subarray(0, fs.readSync(descriptor, chunk, 0, chunk.length, position));
      }) as [Buffer, Buffer];
      if (!left.equals(right)) return false;
    }
    return true;
  } finally {
    for (const descriptor of descriptors) fs.closeSync(descriptor);
  }
}
