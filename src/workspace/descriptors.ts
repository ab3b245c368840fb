// Working with open file descriptors.
import fs from 'node:fs';
import { temporaryIn } from './paths.js';

/** Gives the descriptor to `use`, and then closes it. */
export function closing<T>(descriptor: number, use: (descriptor: number) => T): T {
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Reads up to `length` bytes, and fewer at the end of the file. */
export function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, position));
}

/** Writes all of `bytes`. The descriptor's own offset does not move, so a child can read from the start. */
export function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += fs.writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

/** Opens a scratch file and unlinks it at once, so that a kill leaves nothing behind. */
export function openUnnamed(folder: string): number {
  const file = temporaryIn(folder);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.unlinkSync(file);
  return descriptor;
}
