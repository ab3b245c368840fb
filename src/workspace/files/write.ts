import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { closing } from '../descriptors.js';
import { IGNORE_FILE } from '../layout.js';
import { assertNoSymlink, clearForeignState, isStateReadOnly } from '../own-folders.js';
import { temporaryIn } from '../paths.js';
import { exists, ifPresent, isMissing, lstatOf, statOf } from './inspect.js';
import { readText } from './read.js';

const MAX_WAIT_MS = 2000;
const PAUSE_MS = 20;

/** Whether Windows refused a call because a reader or a virus scanner has the file open, which soon passes. */
export function isInUse(error: unknown): boolean {
  return process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errnoOf(error) ?? '');
}

/** Repeats `change` for a short while, as long as its file is in use. */
export function whenNotInUse(change: () => void): void {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      change();
      return;
    } catch (error) {
      if (waited >= MAX_WAIT_MS || !isInUse(error)) throw error;
      sleepSync(PAUSE_MS);
    }
  }
}

/** `fs.renameSync`, which on Windows fails while another process has either file open. */
export function rename(from: fs.PathLike, to: fs.PathLike): void {
  whenNotInUse(() => fs.renameSync(from, to));
}

/** Returns `file` once it is safe to create, replace or remove. It may itself be a link, as none of those follows one. */
export function prepareChange(file: string): string {
  clearForeignState(file);
  assertNoSymlink(path.dirname(file));
  return file;
}

/** Opens a file to write in place or append to. */
export function openToWrite(file: string, flags: string | number, mode?: number): number {
  return fs.openSync(assertNoSymlink(prepareChange(file)), flags, mode);
}

/** Writes or, with the flag `a`, appends without a rename, for a file whose time or inode matters. */
export function writeInPlace(file: string, text: string, flag: 'w' | 'a' = 'w'): void {
  if (isStateReadOnly(file)) return;
  fs.writeFileSync(assertNoSymlink(prepareChange(file)), text, { flag });
}

/** Creates a file that must not exist yet, and waits until its bytes are on disk. */
export function writeSynced(file: string, data: string | Buffer, mode?: number): void {
  closing(fs.openSync(prepareChange(file), 'wx', mode), (descriptor) => {
    fs.writeFileSync(descriptor, data);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    fs.fsyncSync(descriptor);
  });
}

/** A new or renamed entry survives a power cut only once its folder is synced. */
export function syncFolder(folder: string): void {
  try {
    if (process.platform !== 'win32') closing(fs.openSync(folder, 'r'), fs.fsyncSync);
  } catch (error) {
    // Some network and FUSE file systems cannot sync a folder at all.
    if (errnoOf(error) !== 'EINVAL' && errnoOf(error) !== 'ENOTSUP') throw error;
  }
}

/** Creates a folder and its parents, durably. `mode` is for the last one alone. */
export function makeFolder(folder: string, mode?: number): void {
  if (statOf(assertNoSymlink(prepareChange(folder)))?.isDirectory()) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder, { recursive: true, mode });
  syncFolder(path.dirname(folder));
}

/** Replaces a file in one step, durably, keeping its mode. */
export function replaceFile(file: string, data: string | Buffer, mode = statOf(file)?.mode): void {
  viaTemporary(file, (temporary) => {
    writeSynced(temporary, data, mode);
    rename(temporary, file);
  });
  syncFolder(path.dirname(file));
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
  if (isStateReadOnly(file) || !exists(file)) return false;
  return ifPresent(() => [fs.unlinkSync(prepareChange(file))]) !== undefined;
}

/** Calls `use` with a temporary name beside `file`, and removes that file if `use` throws. */
export function viaTemporary(file: string, use: (temporary: string) => void): void {
  const temporary = temporaryIn(path.dirname(prepareChange(file)));
  try {
    use(temporary);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** A folder that only its owner can read, and that git never sees. */
export function makePrivateFolder(folder: string): void {
  if (isStateReadOnly(folder)) return;
  const ignore = prepareChange(path.join(folder, IGNORE_FILE));
  const stats = lstatOf(ignore);
  // An ignore file that others can read came from git, not from here, so its contents must be checked.
  if (stats?.isFile() && stats.size > 0 && (stats.mode & 0o007) === 0) return;
  makeFolder(folder, 0o700);
  const isSound = stats?.isFile() && readText(ignore) === '*\n';
  if (isSound && stats?.uid !== process.getuid?.()) return;
  fs.chmodSync(folder, 0o700);
  if (!isSound) replaceFile(ignore, '*\n', 0o600);
}
