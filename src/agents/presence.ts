import fs from 'node:fs';
import path from 'node:path';
import {
  exists,
  ifPresent,
  isStateReadOnly,
  listFolder,
  makeFolder,
  readNote,
  readText,
  statOf,
  writeInPlace,
  writeNote,
} from '../workspace/files.js';
import { assertNoSymlink } from '../workspace/own-folders.js';
import { fileKey } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import { type AgentPresence, LIVE_FOR_MS } from './identity.js';

/*
 * Three files an agent, under `state/`. In the last two it is the time that counts, so that the shim
 * can keep them with a redirection and no process:
 *   agents/<key>  who it is, and the session that it joined
 *   seen/<key>    its last sign of life
 *   calls/<key>   the start of its shell call; not empty while that is open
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

/** Those that may be live, without reading the notes of all that have ever been here. */
export function readRecentAgents(workspace: Workspace, now: Date): AgentPresence[] {
  const seenAt = (key: string): number => statOf(path.join(workspace.state, 'seen', key))?.mtimeMs ?? 0;
  return keysIn(workspace, 'seen')
    .filter((key) => now.getTime() - seenAt(key) < LIVE_FOR_MS)
    .flatMap((key) => readByKey(workspace, key) ?? []);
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
 * Sets the modification time of the agent's record to when the guard last checked this agent. The shim skips Node
 * for a call only if the active session and the config are older than that.
 */
export function allowFastPath({ state }: Workspace, id: string, since: Date): void {
  if (isStateReadOnly(state)) return;
  ifPresent(() => fs.utimesSync(assertNoSymlink(path.join(state, 'agents', fileKey(id))), since, since));
}

export function markSeen(workspace: Workspace, id: string): void {
  writeInPlace(markFile(workspace, 'seen', id), '');
}

/** A call that overlaps an open one keeps the earlier start, so that the check after the call covers both. */
export function openCall(workspace: Workspace, id: string, cwd: string): void {
  const file = markFile(workspace, 'calls', id);
  if (!statOf(file)?.size) writeInPlace(file, `${cwd}\n`, 'a');
}

export interface CallStart {
  /** By the file system's clock, which is the one to compare other files' times with. */
  began: number;
  /** Where it began, if that was noted. By its end a `cd` may have moved the agent. */
  cwd?: string;
}

export function closeCall({ state }: Workspace, id: string): CallStart | undefined {
  const file = path.join(state, 'calls', fileKey(id));
  const stats = statOf(file);
  if (!stats?.size) return stats && { began: stats.mtimeMs };
  const cwd = readText(file)?.slice(0, -1) || undefined;
  writeInPlace(file, '');
  return { began: stats.mtimeMs, cwd };
}

function markFile(workspace: Workspace, kind: Mark, id: string): string {
  const file = path.join(workspace.state, kind, fileKey(id));
  // Both folders at once: the shim cannot make one.
  if (!exists(path.dirname(file))) {
    for (const folder of MARKS) makeFolder(stateFile(workspace, folder));
  }
  return file;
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
