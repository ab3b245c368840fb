import fs from 'node:fs';
import path from 'node:path';
import { decodeText, encodingOf } from '../../lib/encoding.js';
import { errnoOf } from '../../lib/errors.js';
import { tooLargeError } from '../../lib/limits.js';
import { closing } from '../descriptors.js';
import { assertNoSymlink, isInOwnFolders } from '../own-folders.js';
import { ifPresent, ifUsable, lstatOf } from './inspect.js';
import { readBlocks } from './lines.js';

/** Opens a file for reading without ever waiting on a FIFO. */
export function openToRead(file: string): number {
  const { O_RDONLY, O_NONBLOCK = 0, O_NOFOLLOW } = fs.constants;
  // O_NOFOLLOW checks the last name, which saves an `lstat` for each of thousands of sessions.
  if (O_NOFOLLOW && isInOwnFolders(file)) {
    assertNoSymlink(path.dirname(file));
    try {
      return fs.openSync(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    } catch (error) {
      if (errnoOf(error) !== 'ELOOP') throw error;
    }
  }
  return fs.openSync(assertNoSymlink(file), O_RDONLY | O_NONBLOCK);
}

/** Opens a file for reading, calls `use` and closes it. Undefined if there is no such file. */
export function withOpenFile<T>(file: string, use: (descriptor: number) => T): T | undefined {
  const descriptor = ifPresent(() => openToRead(file));
  return descriptor === undefined ? undefined : closing(descriptor, use);
}

/** Large enough for nearly every file that is read, so that a read needs no `stat` and no allocation. */
const scratch = Buffer.allocUnsafeSlow(16 * 1024);

/** Refuses a file past `limit` before reading it, and never waits on a FIFO. `use` may not keep the bytes. */
function withBytes<T>(file: string, limit: number, use: (bytes: Buffer) => T): T | undefined {
  const descriptor = ifUsable(file, () => openToRead(file));
  if (descriptor === undefined) return undefined;
  return closing(descriptor, () => {
    const length = readStart(descriptor);
    if (length > 0 && length < Math.min(scratch.length, limit)) return use(scratch.subarray(0, length));
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw Object.assign(new Error(`${file} is not a regular file`), { code: 'EINVAL' });
    if (stats.size > limit) throw tooLargeError(file, limit);
    return use(fs.readFileSync(descriptor));
  });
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

/** A file that is no larger is read whole, which is quicker. */
const MAX_BYTES_AT_ONCE = 256 * 1024;

/** The lines of `readText`, in bounded memory. Only UTF-16, which has no one-byte newline, is held whole. */
export function* readTextLines(file: string): Generator<string> {
  const descriptor =
    (lstatOf(file)?.size ?? 0) > MAX_BYTES_AT_ONCE ? ifUsable(file, () => openToRead(file)) : undefined;
  try {
    if (descriptor === undefined || encodingOf(scratch.subarray(0, readStart(descriptor))) !== 'utf-8')
      yield* (readText(file) ?? '').split('\n');
    else
      for (const { bytes } of readBlocks(descriptor)) yield* decodeText(bytes).replace(/\n$/, '').split('\n');
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
