// Carries a plan out, in batches that are small enough to hold the store's lock for. Every new file is written
// aside first and then renamed into place, so after a kill or on a full disk each file is whole: as it was, or
// as it should be.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import { rename, uniqueToken, writeSynced } from '../../workspace/files.js';
import { SESSIONS_DIR } from '../../workspace/layout.js';
import { Disk } from '../capture/disk.js';
import { type FileEntry, isLink, modeOf, type Version } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import { fileAt } from '../store/names.js';
import { dropNote, keepInNote, makeNoteFolder, saveNote, type UndoNote } from './note.js';
import type { Conflict, Restoration, UndoPlan } from './plan.js';

export interface Applied {
  done: FileEntry[];
  conflicts: Conflict[];
}

/** A batch whose new files are written aside. */
export interface Prepared {
  restorations: Restoration[];
  note: UndoNote;
  staged: Map<FileEntry, string>;
}

const BATCH_FILES = 100;
const BATCH_BYTES = 4 * 1024 * 1024;

export function batchesOf({ restorations, read }: UndoPlan): Restoration[][] {
  // Deletions come first: one may free a name that a folder needs, or empty a folder whose name a file needs.
  const writes = ({ entries }: Restoration): number => Number(entries.some(({ after }) => after));
  const batches: Restoration[][] = [];
  let [files, bytes] = [Infinity, 0];
  for (const restoration of restorations.toSorted((a, b) => writes(a) - writes(b))) {
    if (files >= BATCH_FILES || bytes >= BATCH_BYTES) {
      batches.push([]);
      [files, bytes] = [0, 0];
    }
    batches.at(-1)?.push(restoration);
    files += restoration.entries.length;
    for (const version of restoration.entries.flatMap(({ before, after }) => [before, after]))
      bytes += (version && read(version)?.length) || 0;
  }
  return batches;
}

/** The slow half, which needs no lock. Hooks ignore the note's folder until `applyBatch` saves the note in it. */
export function prepareBatch(
  record: ChangeRecord,
  restorations: Restoration[],
  read: UndoPlan['read'],
  about: Omit<UndoNote, 'folder'>,
): Prepared {
  const note = { ...about, folder: makeNoteFolder(record, `${about.change.id}-${uniqueToken()}`) };
  const staged = new Map<FileEntry, string>();
  const bytesOf = (version: Version): Buffer => {
    const bytes = read(version);
    if (!bytes) throw new Error(`The plan lacks the bytes of ${version}.`);
    keepInNote(note, version, bytes);
    return bytes;
  };
  try {
    for (const entry of restorations.flatMap(({ entries }) => entries)) {
      if (entry.before) bytesOf(entry.before);
      if (!entry.after) continue;
      const file = path.join(note.folder, `new-${staged.size}`);
      if (isLink(entry.after)) fs.symlinkSync(bytesOf(entry.after), file);
      else writeSynced(file, bytesOf(entry.after), modeOf(entry.after) & 0o777);
      staged.set(entry, file);
    }
  } catch (error) {
    dropNote(note.folder);
    throw error;
  }
  return { restorations, note, staged };
}

/** A file that has changed since the plan was made is left as it is. */
export function applyBatch({ checkout }: ChangeRecord, { restorations, note, staged }: Prepared): Applied {
  try {
    saveNote(note);
  } catch (error) {
    dropNote(note.folder);
    throw error;
  }
  const applied: Applied = { done: [], conflicts: [] };
  const attempt = (entry: FileEntry): boolean => {
    try {
      const prepared = staged.get(entry);
      if (prepared) putInPlace(checkout, entry.path, prepared);
      else remove(checkout, entry.path);
      applied.done.push(entry);
      return true;
    } catch (error) {
      if (!errnoOf(error)) throw error;
      applied.conflicts.push({ path: entry.path, reason: 'cannot-write' });
      return false;
    }
  };

  for (const { entries } of restorations) {
    const disk = new Disk(checkout);
    const edited = entries.find(({ path: name, before }) => disk.read(name)?.version !== before);
    if (edited) applied.conflicts.push({ path: edited.path, reason: 'changed', by: [undefined] });
    // A renamed file is back under its old name before it leaves the new one.
    else entries.toSorted((a, b) => Number(Boolean(b.from)) - Number(Boolean(a.from))).every(attempt);
  }
  try {
    saveNote({ ...note, done: applied.done.map((entry) => entry.path) });
  } catch {
    // Without the list, whoever records the note tells what was done from the files themselves.
  }
  return applied;
}

/** Replaces a file in one step, and follows no link on the way to it. */
export function putInPlace(checkout: string, name: string, prepared: string): void {
  makeFolders(checkout, path.posix.dirname(name));
  const file = fileAt(checkout, name);
  if (new Disk(checkout).lstat(name)?.isDirectory()) removeEmptyTree(checkout, name);
  try {
    rename(prepared, file);
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw error;
    const beside = fileAt(checkout, path.posix.join(path.posix.dirname(name), `.tmp-${uniqueToken()}`));
    try {
      if (fs.lstatSync(prepared).isSymbolicLink())
        fs.symlinkSync(fs.readlinkSync(prepared, 'buffer'), beside);
      else fs.copyFileSync(prepared, beside);
      rename(beside, file);
    } finally {
      fs.rmSync(beside, { force: true });
    }
  }
}

/** One at a time, so that a link on the way is an error and is never followed. */
function makeFolders(checkout: string, folder: string): void {
  if (folder === '.' || new Disk(checkout).lstat(folder)?.isDirectory()) return;
  makeFolders(checkout, path.posix.dirname(folder));
  fs.mkdirSync(fileAt(checkout, folder));
}

function removeEmptyTree(checkout: string, folder: string): void {
  for (const entry of fs.readdirSync(fileAt(checkout, folder), { withFileTypes: true }))
    if (entry.isDirectory()) removeEmptyTree(checkout, `${folder}/${entry.name}`);
  fs.rmdirSync(fileAt(checkout, folder));
}

/** Like git, it also removes the folders that this leaves empty. A session keeps its own. */
function remove(checkout: string, name: string): void {
  fs.unlinkSync(fileAt(checkout, name));
  if (name.startsWith(`${SESSIONS_DIR}/`)) return;
  try {
    for (let folder = path.posix.dirname(name); folder !== '.'; folder = path.posix.dirname(folder))
      fs.rmdirSync(fileAt(checkout, folder));
  } catch {
    // The first folder that is not empty ends it.
  }
}
