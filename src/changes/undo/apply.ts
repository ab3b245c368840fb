// Carries a plan out, in batches that are small enough to hold the store's lock for. Every new file is written
// aside first and then renamed into place, so after a kill or on a full disk each file is whole: as it was, or
// as it should be.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, ignoringErrors } from '../../lib/errors.js';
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

/** Writes the new files aside with no lock held, and then puts them in place inside `exclusively`. */
export function applyBatch(
  record: ChangeRecord,
  { restorations, read }: Pick<UndoPlan, 'restorations' | 'read'>,
  about: Omit<UndoNote, 'folder'>,
  exclusively: (work: () => Applied) => Applied,
): Applied {
  // Hooks ignore the folder until the note is saved in it.
  const note = { ...about, folder: makeNoteFolder(record, `${about.change.id}-${uniqueToken()}`) };
  let isSaved = false;
  try {
    const staged = writeAside(note, read);
    return exclusively(() => {
      saveNote(note);
      isSaved = true;
      const applied = restore(record.checkout, restorations, staged);
      // Without the list, whoever records the note tells what was done from the files themselves.
      ignoringErrors(() => saveNote({ ...note, done: applied.done.map((entry) => entry.path) }));
      return applied;
    });
  } finally {
    if (!isSaved) dropNote(note.folder);
  }
}

/** Keeps the bytes of both sides in the note, and returns where each entry's new file is. */
function writeAside(note: UndoNote, read: UndoPlan['read']): Map<FileEntry, string> {
  const staged = new Map<FileEntry, string>();
  const keep = (version: Version): Buffer => {
    const bytes = read(version);
    if (!bytes) throw new Error(`The plan lacks the bytes of ${version}.`);
    keepInNote(note, version, bytes);
    return bytes;
  };
  for (const entry of note.change.files) {
    if (entry.before) keep(entry.before);
    if (!entry.after) continue;
    const file = path.join(note.folder, `new-${staged.size}`);
    if (isLink(entry.after)) fs.symlinkSync(keep(entry.after), file);
    else writeSynced(file, keep(entry.after), modeOf(entry.after) & 0o777);
    staged.set(entry, file);
  }
  return staged;
}

/** A file that has changed since the plan was made is left as it is. */
function restore(checkout: string, restorations: Restoration[], staged: Map<FileEntry, string>): Applied {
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
  // The first folder that is not empty ends it.
  ignoringErrors(() => {
    for (let folder = path.posix.dirname(name); folder !== '.'; folder = path.posix.dirname(folder))
      fs.rmdirSync(fileAt(checkout, folder));
  });
}
