import fs from 'node:fs';
import path from 'node:path';
import type { AgentPresence } from '../core/agents.js';
import { exists, ifPresent, listFolder, readNote, statOf, writeNote } from './files.js';
import { fileKey } from './paths.js';
import { stateFile, type Workspace } from './workspace.js';

/*
 * Three files an agent, under `state/`. The last two are empty and only their times count, so that the shim
 * can keep them with a redirection and no process:
 *   agents/<key>  who it is, and the session that it joined
 *   seen/<key>    its last sign of life
 *   calls/<key>   the start of its latest shell call
 */
const MARKS = ['calls', 'seen'] as const;
type Mark = (typeof MARKS)[number];

export type AgentRecord = Omit<AgentPresence, 'lastSeen'>;

export function readAgent(workspace: Workspace, id: string): AgentPresence | undefined {
  return readByKey(workspace, fileKey(id));
}

export function readAgents(workspace: Workspace): AgentPresence[] {
  return keysIn(workspace, 'agents').flatMap((key) => readByKey(workspace, key) ?? []);
}

function readByKey({ state }: Workspace, key: string): AgentPresence | undefined {
  const record = readNote<AgentRecord>(path.join(state, 'agents', key));
  if (typeof record?.id !== 'string') return undefined;
  const seen = statOf(path.join(state, 'seen', key))?.mtime;
  return { ...record, lastSeen: seen?.toISOString() ?? record.joinedAt };
}

export function writeAgent(workspace: Workspace, record: AgentRecord): void {
  writeNote(stateFile(workspace, 'agents', fileKey(record.id)), record);
}

/**
 * The time of an agent's record tells the shim that the guard last looked at this agent then, and found all
 * in order. The shim skips a call only if nothing that matters has changed since.
 */
export function vouchFor({ state }: Workspace, id: string, since: Date): void {
  ifPresent(() => fs.utimesSync(path.join(state, 'agents', fileKey(id)), since, since));
}

export function mark(workspace: Workspace, kind: Mark, id: string): void {
  const file = path.join(workspace.state, kind, fileKey(id));
  // Both folders at once: the shim cannot make one.
  if (!exists(path.dirname(file)))
    for (const folder of MARKS) fs.mkdirSync(stateFile(workspace, folder), { recursive: true });
  fs.writeFileSync(file, '');
}

/** By the file system's clock, which is the one to compare other files' times with. */
export function markTime({ state }: Workspace, kind: Mark, id: string): number | undefined {
  return statOf(path.join(state, kind, fileKey(id)))?.mtimeMs;
}

export function lastSignOfLife(workspace: Workspace): number {
  const times = keysIn(workspace, 'seen').map(
    (key) => statOf(path.join(workspace.state, 'seen', key))?.mtimeMs,
  );
  return times.reduce<number>((latest, time) => Math.max(latest, time ?? 0), 0);
}

function keysIn({ state }: Workspace, folder: string): string[] {
  return listFolder(path.join(state, folder)).flatMap(({ name }) => (name.startsWith('.') ? [] : name));
}
