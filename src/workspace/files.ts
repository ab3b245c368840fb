// In the guard's own folders these follow no link and read no stranger's state: see `own-folders.ts`.
// Every module calls `fs.x` through the default export, so that the fault tests can fail each step.
import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../lib/encoding.js';
import { errnoOf } from '../lib/errors.js';
import { type JsonObject, parseObject } from '../lib/json.js';
import { tooLargeError } from '../lib/limits.js';
import { IGNORE_FILE } from './layout.js';
import {
  clearForeignState,
  isForeignState,
  isInOwnFolders,
  isInState,
  linkOnWayTo,
  noteRealFolder,
  unlinked,
} from './own-folders.js';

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

/** State that is a stranger's, or closed to this user, counts as absent: the guard can do without any of it. */
function ifUsable<T>(file: string, read: () => T): T | undefined {
  if (isForeignState(file)) return undefined;
  try {
    return ifPresent(read);
  } catch (error) {
    if (isInState(file) && (errnoOf(error) === 'EACCES' || linkOnWayTo(file))) return undefined;
    throw error;
  }
}

/** Returns `file` once it is safe to create, replace or remove. It may itself be a link, as none of those follows one. */
function prepareChange(file: string): string {
  clearForeignState(file);
  unlinked(path.dirname(file));
  return file;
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

/** Opens a file for reading without ever waiting on a FIFO. */
export function openToRead(file: string): number {
  const { O_RDONLY, O_NONBLOCK = 0, O_NOFOLLOW } = fs.constants;
  // Letting the kernel look at the last name saves a system call for each of thousands of sessions.
  if (O_NOFOLLOW && isInOwnFolders(file)) {
    unlinked(path.dirname(file));
    try {
      return fs.openSync(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    } catch (error) {
      if (errnoOf(error) !== 'ELOOP') throw error;
    }
  }
  return fs.openSync(unlinked(file), O_RDONLY | O_NONBLOCK);
}

/** Opens a file to write in place or append to. */
export function openToWrite(file: string, flags: string | number, mode?: number): number {
  return fs.openSync(unlinked(prepareChange(file)), flags, mode);
}

/** Writes or, with the flag `a`, appends without a rename, for a file whose time or inode matters. */
export function writeInPlace(file: string, text: string, flag: 'w' | 'a' = 'w'): void {
  if (isDropped(file)) return;
  fs.writeFileSync(unlinked(prepareChange(file)), text, { flag });
}

/** Holds the whole of nearly every file that is read, so that one costs no `stat` and no allocation. */
const scratch = Buffer.allocUnsafeSlow(16 * 1024);

/** Refuses a file past `limit` before reading it, and never waits on a FIFO. `use` may not keep the bytes. */
function withBytes<T>(file: string, limit: number, use: (bytes: Buffer) => T): T | undefined {
  const descriptor = ifUsable(file, () => openToRead(file));
  if (descriptor === undefined) return undefined;
  try {
    const length = readStart(descriptor);
    if (length > 0 && length < Math.min(scratch.length, limit)) return use(scratch.subarray(0, length));
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw Object.assign(new Error(`${file} is not a regular file`), { code: 'EINVAL' });
    if (stats.size > limit) throw tooLargeError(file, limit);
    return use(fs.readFileSync(descriptor));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Reading at a position works only on what can seek, and leaves the descriptor at the start. */
function readStart(descriptor: number): number {
  try {
    return fs.readSync(descriptor, scratch, 0, scratch.length, 0);
  } catch (error) {
    if (errnoOf(error) === 'ESPIPE' || errnoOf(error) === 'EISDIR') return 0;
    throw error;
  }
}

export function readBytes(file: string, limit = Infinity): Buffer | undefined {
  return withBytes(file, limit, (bytes) => (bytes.buffer === scratch.buffer ? Buffer.from(bytes) : bytes));
}

export function readText(file: string, limit = Infinity): string | undefined {
  return withBytes(file, limit, decodeText);
}

/** For the guard's own notes under `state/`, where one that does not parse is as good as none. */
export function readNote<T = JsonObject>(file: string): T | undefined {
  return parseObject(readText(file) ?? '') as T | undefined;
}

/** Unique without a process id, which sandboxes repeat, and without loading `node:crypto`. */
export function uniqueToken(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
}

/** Creates a file that must not exist yet, and waits until its bytes are on disk. */
export function writeSynced(file: string, data: string | Buffer, mode?: number): void {
  const descriptor = fs.openSync(prepareChange(file), 'wx', mode);
  try {
    fs.writeFileSync(descriptor, data);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A new or renamed entry survives a power cut only once its folder is synced. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    // Some network and FUSE file systems cannot sync a folder at all.
    if (errnoOf(error) !== 'EINVAL' && errnoOf(error) !== 'ENOTSUP') throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Creates a folder and its parents, durably. `mode` is for the last one alone. */
export function makeFolder(folder: string, mode?: number): void {
  if (statOf(unlinked(prepareChange(folder)))?.isDirectory()) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder, { recursive: true, mode });
  syncFolder(path.dirname(folder));
}

/** Replaces a file in one step, durably, keeping its mode. */
export function replaceFile(file: string, data: string | Buffer, mode = statOf(file)?.mode): void {
  viaTemporary(file, (temporary) => {
    writeSynced(temporary, data, mode);
    fs.renameSync(temporary, file);
  });
  syncFolder(path.dirname(file));
}

const readOnlyStates = new Set<string>();

/** Runs `work` with every note for this `state/` folder dropped, so that a call is judged where none can be kept. */
export async function withoutNotes<T>(state: string, work: () => Promise<T>): Promise<T> {
  readOnlyStates.add(state);
  try {
    return await work();
  } finally {
    readOnlyStates.delete(state);
  }
}

export function isDropped(file: string): boolean {
  return [...readOnlyStates].some((state) => `${file}${path.sep}`.startsWith(`${state}${path.sep}`));
}

/** Replaces one of the guard's notes in one step. Not synced: hooks are in a hurry, and a note is not work. */
export function writeNote(file: string, value: unknown): void {
  if (isDropped(file)) return;
  fs.mkdirSync(path.dirname(prepareChange(file)), { recursive: true });
  viaTemporary(file, (temporary) => {
    fs.writeFileSync(temporary, JSON.stringify(value));
    fs.renameSync(temporary, file);
  });
}

/** Like `writeNote`, but only if the name is free. Of racing callers, exactly one gets true. */
export function createNote(file: string, value: unknown): boolean {
  if (isDropped(file)) return true;
  fs.mkdirSync(path.dirname(prepareChange(file)), { recursive: true });
  try {
    viaTemporary(file, (temporary) => {
      fs.writeFileSync(temporary, JSON.stringify(value));
      publishNew(temporary, file);
    });
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** A rename that throws EEXIST rather than replace anything. */
export function publishNew(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    if (errnoOf(error) === 'EEXIST' || isMissing(error)) throw error;
    // No hard links here, or not between these two places.
    fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
  }
  fs.unlinkSync(from);
}

/** Of racing callers, exactly one gets true. */
export function removeFile(file: string): boolean {
  if (isDropped(file) || !exists(file)) return false;
  return ifPresent(() => [fs.unlinkSync(prepareChange(file))]) !== undefined;
}

/** Lends `use` a name beside `file`, and cleans up if it throws. */
export function viaTemporary(file: string, use: (temporary: string) => void): void {
  const temporary = path.join(path.dirname(prepareChange(file)), `.tmp-${uniqueToken()}`);
  try {
    use(temporary);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** A folder that only its owner can read, and that git never sees. */
export function makePrivateFolder(folder: string): void {
  if (isDropped(folder)) return;
  const ignore = prepareChange(path.join(folder, IGNORE_FILE));
  const stats = lstatOf(ignore);
  // One that others can read was checked out, not made here, and may ignore nothing.
  if (stats?.isFile() && stats.size > 0 && (stats.mode & 0o007) === 0) return;
  makeFolder(folder, 0o700);
  const isSound = stats?.isFile() && readText(ignore) === '*\n';
  if (isSound && stats?.uid !== process.getuid?.()) return;
  fs.chmodSync(folder, 0o700);
  if (!isSound) replaceFile(ignore, '*\n', 0o600);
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
