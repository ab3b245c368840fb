import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import { isForeignState, isInState, linkOnWayTo, noteRealFolder } from '../own-folders.js';

export function isMissing(error: unknown): boolean {
  const errno = errnoOf(error);
  return errno === 'ENOENT' || errno === 'ENOTDIR';
}

/** Undefined if the path is not there. Any other failure is thrown: unreadable is not absent. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Like `ifPresent`, but state that came with a clone, or that this user may not read, also counts as absent. */
export function ifUsable<T>(file: string, read: () => T): T | undefined {
  if (isForeignState(file)) return undefined;
  try {
    return ifPresent(read);
  } catch (error) {
    if (isInState(file) && (errnoOf(error) === 'EACCES' || linkOnWayTo(file))) return undefined;
    throw error;
  }
}

export function statOf(file: string): fs.Stats | undefined {
  return ifUsable(file, () => fs.statSync(file, { throwIfNoEntry: false }));
}

export function lstatOf(file: string): fs.Stats | undefined {
  return ifUsable(file, () => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** True for a dangling link too, since its name is taken. */
export function exists(file: string): boolean {
  return lstatOf(file) !== undefined;
}

/** A link in the guard's folders lists as empty. */
export function listFolder(folder: string): fs.Dirent[] {
  if (linkOnWayTo(folder)) return [];
  const entries = ifUsable(folder, () => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  for (const entry of entries) if (entry.isDirectory()) noteRealFolder(folder + path.sep + entry.name);
  return entries;
}

export interface TreeEntry {
  /** Relative to the folder walked, with forward slashes. */
  name: string;
  path: string;
  stats: fs.Stats;
}

/** Everything under a folder, parents first and in name order. Links are listed, never followed. */
export function* walk(folder: string, prefix = ''): Generator<TreeEntry> {
  if (!linkOnWayTo(folder)) yield* descend(folder, prefix);
}

function* descend(folder: string, prefix: string): Generator<TreeEntry> {
  for (const name of (ifPresent(() => fs.readdirSync(folder)) ?? []).sort()) {
    const file = path.join(folder, name);
    const stats = lstatOf(file);
    if (!stats) continue;
    yield { name: prefix + name, path: file, stats };
    if (stats.isDirectory()) yield* descend(file, `${prefix}${name}/`);
  }
}
