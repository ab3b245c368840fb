// Carries a plan out. Every new file is written aside first and then renamed into place, so a full disk
// changes nothing, and after a kill each file is whole: as it was, or as it should be.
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
import type { Conflict, UndoPlan } from './plan.js';

export interface Applied {
  done: FileEntry[];
  conflicts: Conflict[];
}

export function applyUndo(record: ChangeRecord, plan: UndoPlan, about: Omit<UndoNote, 'folder'>): Applied {
  const { checkout } = record;
  const note = { ...about, folder: makeNoteFolder(record, about.change.id) };
  const staged = stage(plan, note);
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

  // Deletions come first: one may free a name that a folder needs, or empty a folder whose name a file needs.
  const writes = ({ entries }: { entries: FileEntry[] }): number =>
    Number(entries.some(({ after }) => after));
  for (const { entries } of plan.restorations.toSorted((a, b) => writes(a) - writes(b))) {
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

function stage({ restorations, read }: UndoPlan, note: UndoNote): Map<FileEntry, string> {
  const staged = new Map<FileEntry, string>();
  const bytesOf = (version: Version): Buffer => {
    const bytes = read(version);
    if (!bytes) throw new Error(`The plan lacks the bytes of ${version}.`);
    keepInNote(note.folder, version, bytes);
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
    saveNote(note);
  } catch (error) {
    dropNote(note.folder);
    throw error;
  }
  return staged;
}

function putInPlace(checkout: string, name: string, prepared: string): void {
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
