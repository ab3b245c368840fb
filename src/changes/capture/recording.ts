import type { ChangeRecord } from '../store/location.js';
import type { Bounds } from '../store/prune.js';

export interface Limits extends Bounds {
  /** A checkout that twice running takes longer than this to list is too slow to look through. */
  slowListing: number;
  /** One look gives up after reading files for this long. */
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
  now(): Date;
  /** Tells the person of something that is not being recorded. */
  warn(message: string): void;
}
