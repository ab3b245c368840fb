// Outputs such as pipes and `/dev/stdout`, which are written to instead of being replaced like a file.
import fs from 'node:fs';
import { errnoOf } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { lstatOf } from '../../workspace/files.js';

const STANDARD: Record<string, number> = { '/dev/stdout': 1, '/dev/stderr': 2 };
const FULL_PIPE_WAIT_MS = 5;

/** The descriptor of this process that an absolute path stands for, as `/dev/stdout` and `>(gzip)` do. */
export function descriptorNamed(file: string): number | undefined {
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d{1,9})$/.exec(file)?.[1];
  return number === undefined ? STANDARD[file] : Number(number);
}

/** A link to a device does not count, since it may have come with a clone. */
export function isStream(file: string): boolean {
  if (descriptorNamed(file) !== undefined) return true;
  const stats = lstatOf(file);
  return Boolean(stats?.isCharacterDevice() || stats?.isFIFO());
}

/** An open descriptor is used as it is: opening it again by name fails for a socket, and loses a `>>`. */
export function writeStream(file: string, text: string): void {
  const inherited = descriptorNamed(file);
  const descriptor = inherited ?? fs.openSync(file, fs.constants.O_WRONLY);
  try {
    const bytes = Buffer.from(text);
    for (let done = 0; done < bytes.length; ) done += writeSome(descriptor, bytes, done);
  } catch (error) {
    // A reader such as `head` has seen all that it wants.
    if (errnoOf(error) !== 'EPIPE') throw error;
  } finally {
    if (inherited === undefined) fs.closeSync(descriptor);
  }
}

function writeSome(descriptor: number, bytes: Buffer, from: number): number {
  try {
    return fs.writeSync(descriptor, bytes, from);
  } catch (error) {
    if (errnoOf(error) !== 'EAGAIN') throw error;
    sleepSync(FULL_PIPE_WAIT_MS);
    return 0;
  }
}
