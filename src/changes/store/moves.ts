// The log names a linked worktree by its path, so readers must follow a worktree that has been moved.
import path from 'node:path';
import { parseJsonLines } from '../../lib/json-lines.js';
import { readTextLines } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import { appendJsonLine } from './files.js';
import { type ChangeRecord, worktreeGitDir } from './location.js';
import { readScanState } from './scan-state.js';

interface Move {
  from: string;
  to: string;
  /** When it was noticed. A later change at the old path belongs to another worktree. */
  at: string;
}

function movesFile({ store }: ChangeRecord): string {
  return path.join(store, 'moves.jsonl');
}

/** The move of this worktree since its last scan, if there was one. */
function unrecordedMove(record: ChangeRecord): Move | undefined {
  const { worktree: to, repository } = record;
  if (!to || worktreeGitDir(record) !== repository?.gitDir) return undefined;
  const from = readScanState(record).worktree;
  return from && from !== to ? { from, to, at: new Date().toISOString() } : undefined;
}

/** Call it before a scan, which replaces the old path in the scan state. */
export function recordMove(record: ChangeRecord): void {
  const move = unrecordedMove(record);
  if (move) appendJsonLine(movesFile(record), move);
}

function readMoves(record: ChangeRecord): Move[] {
  const recorded = parseJsonLines(readTextLines(movesFile(record)), (line) => line as unknown as Move);
  return [...recorded, unrecordedMove(record) ?? []].flat();
}

function applyMove(change: Change, { from, to, at }: Move): Change {
  return change.worktree === from && change.at <= at ? { ...change, worktree: to } : change;
}

/** The returned function gives a change the present path of its worktree. */
export function followMoves(record: ChangeRecord): (change: Change) => Change {
  let moves: Move[] | undefined;
  return (change) => {
    if (!change.worktree) return change;
    moves ??= readMoves(record);
    return moves.reduce(applyMove, change);
  };
}
