// Before an undo touches a file, it leaves a note of what it is about to do, with the bytes on both sides.
// The next writer of the store records it from there. That is the undo itself, or else a hook: after a kill,
// or where the undo ran in a sandbox that cannot write under `.git`.
import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import {
  listFolder,
  lstatOf,
  makePrivateFolder,
  readBytes,
  readNote,
  writeNote,
  writeSynced,
} from '../../workspace/files.js';
import { STATE_DIR } from '../../workspace/layout.js';
import { physicalPath } from '../../workspace/paths.js';
import { blobOf, type Change, type Version } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import { lockedAt } from '../store/lock.js';
import { blobId } from '../store/objects.js';

/** An undo that has not finished after this long was killed. */
const RUNS_FOR_MS = 30_000;

interface StoredNote {
  /** The store's secret, which shows that the note did not come with a clone. */
  secret: string;
  change: Change;
  /** Its writer held the store's lock, so whoever holds that now knows it has ended. */
  locked: boolean;
  /** The paths that it did change. Absent until it has finished. */
  done?: string[];
}

export interface UndoNote extends StoredNote {
  folder: string;
}

function notesFolder({ checkout }: ChangeRecord): string {
  return path.join(checkout, STATE_DIR, 'undo');
}

/** Makes the folder of a note, which is also where the undo prepares the files that it will put in place. */
export function makeNoteFolder(record: ChangeRecord, id: string): string {
  const folder = path.join(notesFolder(record), id);
  if (physicalPath(folder) !== folder)
    throw new GuardError('damaged', `${folder} is behind a link, so it is not used.`);
  makePrivateFolder(path.join(record.checkout, STATE_DIR));
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/**
 * Saves a version's bytes in the note. They are synced only if the undo lacks the store's lock, since with the lock it
 * records them at once.
 */
export function keepInNote({ folder, locked }: UndoNote, version: Version, bytes: Buffer): void {
  const file = path.join(folder, blobOf(version));
  if (lstatOf(file)) return;
  if (locked) fs.writeFileSync(file, bytes, { flag: 'wx', mode: 0o600 });
  else writeSynced(file, bytes);
}

export function saveNote({ folder, ...note }: UndoNote): void {
  writeNote(path.join(folder, 'note'), note);
}

export function bytesInNote({ folder }: UndoNote, version: Version): Buffer | undefined {
  const bytes = readBytes(path.join(folder, blobOf(version)));
  return bytes && blobId(bytes) === blobOf(version) ? bytes : undefined;
}

export function dropNote(folder: string): void {
  fs.rmSync(folder, { recursive: true, force: true });
}

/** The notes of undos that have ended, oldest first, and of those that may still be at work. Needs the lock. */
export function readUndoNotes(
  record: ChangeRecord,
  secret: string,
): { ended: UndoNote[]; running: UndoNote[] } {
  const notes = { ended: [] as UndoNote[], running: [] as UndoNote[] };
  const parent = notesFolder(record);
  if (!lstatOf(parent)?.isDirectory() || physicalPath(parent) !== parent) return notes;
  for (const entry of listFolder(parent).filter((found) => found.isDirectory())) {
    const folder = path.join(parent, entry.name);
    const isOld = lockedAt(record) - (lstatOf(folder)?.mtimeMs ?? 0) > RUNS_FOR_MS;
    const file = path.join(folder, 'note');
    const note = lstatOf(file)?.isFile() ? readNote<StoredNote>(file) : undefined;
    if (note?.secret === secret)
      notes[note.done || note.locked || isOld ? 'ended' : 'running'].push({ ...note, folder });
    else if (isOld) dropNote(folder);
  }
  notes.ended.sort((a, b) => Date.parse(a.change.at) - Date.parse(b.change.at));
  return notes;
}
