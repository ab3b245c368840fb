import path from 'node:path';
import { readNote, statOf, writeNote } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { Client } from './ancestry.js';

/** `state/clients/<key>`: what the hook learned of the process that runs one agent. */
export interface ClientNote {
  /** Absent if the hook could not tell. */
  client?: Client;
  /** When the last shell call that hid the agent's markers began. */
  hidingSince?: number;
}

export function readClientNote({ state }: Workspace, agent: string): ClientNote | undefined {
  return readNote<ClientNote>(path.join(state, 'clients', fileKey(agent)));
}

export function writeClientNote(workspace: Workspace, agent: string, note: ClientNote): void {
  writeNote(stateFile(workspace, 'clients', fileKey(agent)), note);
}

/** When the agent's open shell call began, if it has one. */
export function openCallStart({ state }: Workspace, agent: string): number | undefined {
  const stats = statOf(path.join(state, 'calls', fileKey(agent)));
  return stats?.size ? stats.mtimeMs : undefined;
}
