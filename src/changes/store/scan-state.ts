import path from 'node:path';
import { readNote, writeNote } from '../../workspace/files.js';
import type { ChangeRecord } from './location.js';

/** How far the project's repository had come. */
export interface GitPosition {
  head?: string;
  /** The length of HEAD's reflog. */
  reflog: number;
  stashes: string[];
}

/** What the last look at a whole checkout left for the next. Losing it costs only a new first snapshot. */
export interface ScanState {
  /** When the last look began. Without it, the snapshot is incomplete or has missed changes. */
  scannedAt?: number;
  git?: GitPosition;
  /** Changes whenever the project's rules on what is ignored or tracked may have. */
  rules?: string;
  /** Repositories inside the checkout, which are left out. */
  nested?: string[];
  /** How many looks in a row have run out of time. */
  unfinished?: number;
  /** The last look was slow. One can be, with a cold cache or a busy machine. */
  wasSlow?: boolean;
  /** The checkout is too slow to look through, and is tried again after this time. */
  slowUntil?: number;
}

export function readScanState({ local }: ChangeRecord): ScanState {
  return readNote<ScanState>(path.join(local, 'state')) ?? {};
}

export function writeScanState({ local }: ChangeRecord, state: ScanState): void {
  writeNote(path.join(local, 'state'), state);
}
