import fs from 'node:fs';
import { errnoOf } from '../../lib/errors.js';

// Touching `process.stdout` or `node:tty` loads Node's socket code, which is a good part of what `status` costs.

/** False for a pipe or a file. True for a terminal, and for the likes of `/dev/null`. */
export function mayBeTerminal(descriptor: number): boolean {
  return fs.fstatSync(descriptor).isCharacterDevice();
}

export function isTerminal(descriptor: number): boolean {
  return mayBeTerminal(descriptor) && process.getBuiltinModule('node:tty').isatty(descriptor);
}

export function writeToStream(text: string): void {
  process.stdout.write(text);
}

/** Bypasses `process.stdout`. Do not mix the two: this would overtake output that is still buffered. */
export function writeDirectly(text: string): void {
  if (mayBeTerminal(1)) {
    writeToStream(text);
    return;
  }
  const bytes = Buffer.from(text);
  let done = 0;
  try {
    while (done < bytes.length) done += fs.writeSync(1, bytes, done);
  } catch (error) {
    // If a non-blocking pipe is full, let the stream wait for room. Ignore a closed pipe.
    if (errnoOf(error) === 'EAGAIN') process.stdout.on('error', () => {}).write(bytes.subarray(done));
    else if (errnoOf(error) !== 'EPIPE') throw error;
  }
}

let stderr: NodeJS.WriteStream | undefined;

/** Stderr, on which a failure is ignored: a notice that nobody can read must not stop an operation half-way. */
export function errorStream(): NodeJS.WriteStream {
  stderr ??= process.stderr.on('error', () => {});
  return stderr;
}
