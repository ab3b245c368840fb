// Reading parts of large files that another process may be writing to.
import fs from 'node:fs';
import { ifPresent, openToRead } from '../workspace/files.js';
import { closing, quickHash } from '../workspace/paths.js';

const FINGERPRINT_BYTES = 4096;

/** Undefined if there is no such file. */
export function withOpenFile<T>(file: string, use: (descriptor: number) => T): T | undefined {
  const descriptor = ifPresent(() => openToRead(file));
  return descriptor === undefined ? undefined : closing(descriptor, use);
}

export function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, position));
}

/** A hash of the file's first bytes and of those before `offset`. It stays the same while the file is only appended to. */
export function fingerprintAt(descriptor: number, offset: number): string {
  const length = Math.min(offset, FINGERPRINT_BYTES);
  const windows = [0, offset - length].map((start) => bytesAt(descriptor, start, length).toString('latin1'));
  return quickHash(windows.join(''));
}
