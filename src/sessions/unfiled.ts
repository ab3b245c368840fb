// Work that was done with no session active, and that a new session has yet to take in.
import path from 'node:path';
import { readNote } from '../workspace/files.js';
import type { Workspace } from '../workspace/workspace.js';

/** A session that has yet to take in these agents' unfiled changes. */
export interface Adoption {
  session: string;
  agents: string[];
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
