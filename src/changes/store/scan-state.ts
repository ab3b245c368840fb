import path from 'node:path';
import { readLatest, writeLatest } from '../../workspace/files/latest-value.js';
import { exists, readText, removeFile } from '../../workspace/files.js';
import { allCheckouts, type ChangeRecord, worktreeGitDir } from './location.js';

/** How far the project's repository had come. */
export interface GitPosition {
  /** Differs whenever anything below may have. */
  stamp?: string;
  branch?: string;
  head?: string;
  /** The newest entries of HEAD's reflog, newest first. */
  recentMoves?: string[];
  /** The commit of each of the most recently used branches, by its name. */
  branches?: Record<string, string>;
  /** Oldest first. */
  stashes: string[];
  /** The objects that `MERGE_HEAD`, `AUTO_MERGE` and similar refs name, where they exist. */
  merging?: Record<string, string>;
}

/** What the last scan of a whole checkout left for the next. Losing it costs only a new first snapshot. */
export interface ScanState {
  /** When the last scan began. Without it, the snapshot is incomplete or has missed changes. */
  scannedAt?: number;
  git?: GitPosition;
  /** The linked worktree that it is of, which is how its removal is noticed. */
  worktree?: string;
  /** At the last listing, a stamp of the project's settings on what is ignored. */
  rules?: string;
  /** At the last listing, a stamp of the project's index. */
  tracked?: string;
  /** When the artifacts of the sessions that are not walked were last listed, a stamp of `sessions/` and the hour. */
  artifacts?: string;
  /** Repositories inside the checkout, which are left out. */
  nested?: string[];
  /** Since this time a background process has been taking the first snapshot. */
  delegatedAt?: number;
  /** How many scans in a row have run out of time. */
  unfinished?: number;
  /** How many listings in a row were slow. One can be, with a cold cache or a busy machine. */
  slowListings?: number;
  /** The agents whose commands have run since then with no scan around them, because listings are slow. */
  unscanned?: string[];
  /** The checkout cannot be scanned at all, and is tried again after this time. */
  slowUntil?: number;
}

function stateFile({ local }: ChangeRecord): string {
  return path.join(local, 'state');
}

export function readScanState(record: ChangeRecord): ScanState {
  return readLatest<ScanState>(stateFile(record)) ?? {};
}

export function writeScanState(record: ChangeRecord, state: ScanState): void {
  writeLatest(stateFile(record), { ...state, worktree: record.worktree });
}

export function dropScanState(record: ChangeRecord): void {
  removeFile(stateFile(record));
}

/** The record as seen from each worktree that was scanned and has since been removed, not just moved. */
export function removedWorktrees(record: ChangeRecord): ChangeRecord[] {
  return allCheckouts(record).flatMap((other) => {
    const folder = worktreeGitDir(other);
    if (!folder) return [];
    const link = readText(path.join(folder, 'gitdir'))?.trim();
    if (link && exists(path.resolve(folder, link))) return [];
    const { worktree } = readScanState(other);
    return worktree && !exists(worktree) ? { ...other, checkout: worktree, worktree } : [];
  });
}
