import type { UndoOptions, UndoResult } from './operations.js';
import type { BlamedLine, ListedChange } from './queries.js';
import type { ForgottenFiles } from './upkeep.js';

export function changesJson(changes: ListedChange[]): { changes: ListedChange[] } {
  return { changes };
}

export function blameJson(lines: BlamedLine[]): { lines: BlamedLine[] } {
  return { lines };
}

type UndoJson = Pick<UndoResult, 'change' | 'restored' | 'conflicts'> &
  Partial<Pick<UndoResult, 'observed' | 'shared'>>;

export function undoJson(result: UndoResult, { agent }: Pick<UndoOptions, 'agent'>): UndoJson {
  const { change, restored, conflicts, observed, shared } = result;
  return { change, restored, conflicts, ...(agent !== undefined && { observed, shared }) };
}

export function forgetChangesJson(
  files: ForgottenFiles,
  dryRun?: boolean,
): ForgottenFiles & { dryRun?: boolean } {
  return { ...files, dryRun };
}
