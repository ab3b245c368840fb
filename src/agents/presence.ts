// All that the guard remembers of one agent is one record, in `state/presence/`. Every update holds that record's
// lock, so concurrent hooks and commands never lose each other's changes. Readers take no lock.
import path from 'node:path';
import { perCall } from '../lib/caller.js';
import { readLatest, writeLatest } from '../workspace/files/latest-value.js';
import { withLockFile } from '../workspace/files/lock-file.js';
import { exists, isStateReadOnly, listFolder, lstatOf, makeFolder } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import { type AgentRecord, LIVE_FOR_MS } from './identity.js';
import { oldRecordKeys, readOldRecord, removeOldRecords } from './old-records.js';

const FOLDER = 'presence';
/** An update takes well under a millisecond, so a holder that needs this long has been stopped. */
const LOCK_STALE_MS = 1000;
const LOCK_WAIT_MS = 5000;

/** The records that this hook call has read or written, by file. */
const loaded = perCall(() => new Map<string, AgentRecord | undefined>());

const recordFile = ({ state }: Workspace, key: string): string =>
  `${state}${path.sep}${FOLDER}${path.sep}${key}`;

/** Within a hook call, each record is read from the disk once. */
export function readAgent(workspace: Workspace, id: string): AgentRecord | undefined {
  const key = fileKey(id);
  return loaded()?.get(recordFile(workspace, key)) ?? load(workspace, key);
}

export function readAgents(workspace: Workspace): AgentRecord[] {
  return recordKeys(workspace).flatMap((key) => load(workspace, key) ?? []);
}

/**
 * The agents seen recently enough to be live. Older records are skipped by their modification time, without being read.
 */
export function readRecentAgents(workspace: Workspace, now: Date): AgentRecord[] {
  const isRecent = (time: number): boolean => now.getTime() - time < LIVE_FOR_MS;
  return recordKeys(workspace)
    .filter((key) => isRecent(lstatOf(recordFile(workspace, key))?.mtimeMs ?? now.getTime()))
    .flatMap((key) => load(workspace, key) ?? [])
    .filter(({ lastSeen }) => isRecent(Date.parse(lastSeen)));
}

export function lastSignOfLife(workspace: Workspace): number {
  return Math.max(0, ...readAgents(workspace).map(({ lastSeen }) => Date.parse(lastSeen) || 0));
}

function recordKeys(workspace: Workspace): string[] {
  const names = listFolder(path.join(workspace.state, FOLDER)).map(({ name }) => name);
  return [...new Set([...names, ...oldRecordKeys(workspace)])].filter((name) => !name.startsWith('.'));
}

function load(workspace: Workspace, key: string): AgentRecord | undefined {
  const file = recordFile(workspace, key);
  const stored = readLatest<AgentRecord>(file);
  const record = typeof stored?.id === 'string' ? stored : readOldRecord(workspace, key);
  loaded()?.set(file, record);
  return record;
}

/** The present time by the file system's clock, which is the one to compare files' times with. */
export type DiskClock = () => number;

type Update = (current: AgentRecord | undefined, diskClock: DiskClock) => AgentRecord | undefined;

/** Stores what `update` makes of the current record, unless that is undefined. Returns the record as it was. */
export function updateAgent(workspace: Workspace, id: string, update: Update): AgentRecord | undefined {
  if (isStateReadOnly(workspace.state)) return readAgent(workspace, id);
  const key = fileKey(id);
  if (!exists(recordFile(workspace, key))) {
    makeFolder(stateFile(workspace, FOLDER));
    upgradeOldRecords(workspace);
  }
  return updateRecord(workspace, key, update);
}

/** Changes some fields of an agent that is known. An unknown one stays unknown. */
export function amendAgent(
  workspace: Workspace,
  id: string,
  changes: (current: AgentRecord, diskClock: DiskClock) => Partial<AgentRecord>,
): AgentRecord | undefined {
  if (!readAgent(workspace, id)) return undefined;
  const update: Update = (current, diskClock) => current && { ...current, ...changes(current, diskClock) };
  return updateAgent(workspace, id, update);
}

function updateRecord(workspace: Workspace, key: string, update: Update): AgentRecord | undefined {
  const [file, lockFile] = [recordFile(workspace, key), recordFile(workspace, `.${key}.lock`)];
  return withLockFile(lockFile, { waitMs: LOCK_WAIT_MS, staleMs: LOCK_STALE_MS }, (lock) => {
    const current = load(workspace, key);
    const updated = update(current, () => lstatOf(lockFile)?.mtimeMs ?? Date.now());
    if (updated) {
      lock.confirm();
      writeLatest(file, updated);
      loaded()?.set(file, updated);
    }
    return current;
  });
}

/** Migrates every old record in one go, since the 0.2 shim skips the guard for an agent that still has one. */
function upgradeOldRecords(workspace: Workspace): void {
  const keys = oldRecordKeys(workspace);
  for (const key of keys) updateRecord(workspace, key, (current) => current);
  if (keys.length > 0) removeOldRecords(workspace);
}

/**
 * The fields to update on any activity. It also clears `awaiting`, since no event reports that the person has answered.
 */
export function signOfLife(): Pick<AgentRecord, 'lastSeen' | 'awaiting'> {
  return { lastSeen: new Date().toISOString(), awaiting: undefined };
}

export function markSeen(workspace: Workspace, id: string): void {
  amendAgent(workspace, id, signOfLife);
}

/** Stores how the agent's turn ended or, with `undefined`, that it is at work. */
export function setTurn(workspace: Workspace, id: string, turn: AgentRecord['turn']): void {
  amendAgent(workspace, id, () => ({ turn }));
}
