import { spawn } from 'node:child_process';
import path from 'node:path';
import { packageRoot } from '../../workspace/package-root.js';
import type { ChangeRecord } from '../store/location.js';
import type { Watcher } from './watcher.js';

export interface Limits {
  /** How long the bytes of committed or undone work are kept, in milliseconds. */
  keepFor: number;
  mostBytes: number;
  /** Where two listings in a row take longer than this, the checkout is not listed around each command. */
  slowListing: number;
  /** One scan stops after reading files for this long, and the next goes on from there. */
  mostReading: number;
}

export const DEFAULT_LIMITS: Limits = {
  keepFor: 14 * 24 * 3_600_000,
  mostBytes: 1024 ** 3,
  slowListing: 1000,
  mostReading: 8000,
};

/** A record that is being written to, and what its writers need to know. */
export interface Recording {
  record: ChangeRecord;
  limits: Limits;
  /** The id of the session that the caller works in. */
  session?: string;
  /** Where a change by this agent, or by none, is filed. After a pause that can differ from the caller's session. */
  sessionOf?(agent: string | undefined): string | undefined;
  /** The checkout's watcher, if this process has one and it has just caught up. */
  watcher?: Watcher;
  now(): Date;
  /** Tells the person of something that is not being recorded. */
  warn(message: string): void;
}

/** Starts one of the package's programs, with `job` as its argument. If it fails to start, a later hook tries again. */
export function startInBackground({ env }: ChangeRecord, program: string, job: object): void {
  const args = [path.join(packageRoot(), 'dist', program), JSON.stringify(job)];
  spawn(process.execPath, args, { env, detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
