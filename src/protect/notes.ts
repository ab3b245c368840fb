// What the guard remembers under `state/` so that it says each thing once.
import path from 'node:path';
import { isFromFailedAttempt } from '../lib/caller.js';
import { createNote, readNote, statOf, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { Stake } from './rules/table.js';

function shownFile({ state }: Workspace, caller: string, { file, agent }: Stake): string {
  return path.join(state, 'shown', quickHash(JSON.stringify([caller, file, agent])));
}

/** Work that its writer has added to since counts as not shown. */
export function wasShown(workspace: Workspace, caller: string, stake: Stake): boolean {
  const file = shownFile(workspace, caller, stake);
  const shown = readNote<{ changes?: unknown }>(file)?.changes;
  // A refusal that never reached the agent showed it nothing.
  if (!Array.isArray(shown) || isFromFailedAttempt(statOf(file)?.mtimeMs)) return false;
  return stake.changes.every((id) => shown.includes(id));
}

export function noteShown(workspace: Workspace, caller: string, stakes: Stake[]): void {
  for (const stake of stakes) writeNote(shownFile(workspace, caller, stake), { changes: stake.changes });
}

/** True for exactly one of the callers that give the same words. */
export function isFirstTelling(workspace: Workspace, ...what: string[]): boolean {
  return createNote(stateFile(workspace, 'told', quickHash(JSON.stringify(what))), {});
}
