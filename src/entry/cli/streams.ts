import { AsyncLocalStorage } from 'node:async_hooks';
import type { Readable, Writable } from 'node:stream';
import type { Environment } from '../../lib/environment.js';

/** All that the CLI takes from the process that it runs in. */
export interface Io {
  readonly env: Environment;
  readonly cwd: string;
  readonly stdin: Readable;
  readonly stdout: Writable;
  readonly stderr: Writable;
  /** By default, no stream is a terminal. */
  isTerminal?(stream: 'stdin' | 'stdout' | 'stderr'): boolean;
  /** A faster way to write to stdout than through the stream. */
  write?(text: string): void;
}

export const currentIo = new AsyncLocalStorage<{ io: Io; exitCode: number; plain?: boolean }>();

export function state(): { io: Io; exitCode: number; plain?: boolean } {
  return currentIo.getStore() ?? { io: process as unknown as Io, exitCode: 0, plain: true };
}

export function io(): Io {
  return state().io;
}

export function writeToStream(text: string): void {
  if (io().write) io().write?.(text);
  else io().stdout.write(text);
}
