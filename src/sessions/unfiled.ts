// Notes on work that was done with no session active.
import path from 'node:path';
import { createNote, exists, readNote } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

/** A session that has yet to take in these agents' unfiled changes. */
export interface Adoption {
  session: string;
  agents: string[];
}

/** Notes that the conversation was prompted with no session active. True only the first time. */
export function noteReminded(workspace: Workspace, conversation: string): boolean {
  return (
    !wasReminded(workspace, conversation) &&
    createNote(stateFile(workspace, 'reminded', fileKey(conversation)), {})
  );
}

export function wasReminded({ state }: Workspace, conversation: string): boolean {
  return exists(path.join(state, 'reminded', fileKey(conversation)));
}

export function adoptionFile({ state }: Workspace): string {
  return path.join(state, 'adoptions.json');
}

export function pendingAdoptions(workspace: Workspace): Adoption[] {
  const pending = readNote<{ pending?: Adoption[] }>(adoptionFile(workspace))?.pending;
  const isWhole = (entry: Adoption | null): boolean =>
    typeof entry?.session === 'string' && Array.isArray(entry.agents);
  return Array.isArray(pending) ? pending.filter(isWhole) : [];
}
