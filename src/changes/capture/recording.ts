import type { ChangeRecord } from '../store/location.js';
import type { Bounds } from '../store/prune.js';
import type { Watcher } from './watcher.js';

export interface Limits extends Bounds {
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
