// Up to release 0.2, an agent's record was spread over several folders of `state/`. It is read from there until the
// first update moves it.
import fs from 'node:fs';
import path from 'node:path';
import { exists, listFolder, readNote, readText, statOf } from '../workspace/files.js';
import { assertNoSymlink } from '../workspace/own-folders.js';
import type { Workspace } from '../workspace/workspace.js';
import type { AgentRecord } from './identity.js';

/** `agents` comes first, so that no reader finds a record with parts missing. */
const FOLDERS = ['agents', 'seen', 'calls', 'clients', 'paused-turns', 'reminded'] as const;

type OldRecord = Omit<AgentRecord, 'awaiting'> & {
  awaiting?: { what: AgentRecord['awaiting']; since: string };
};

export function oldRecordKeys({ state }: Workspace): string[] {
  const folder = path.join(state, 'agents');
  return exists(folder) ? listFolder(folder).map(({ name }) => name) : [];
}

export function readOldRecord({ state }: Workspace, key: string): AgentRecord | undefined {
  const part = (folder: (typeof FOLDERS)[number]): string => path.join(state, folder, key);
  const record = readNote<OldRecord>(part('agents'));
  if (typeof record?.id !== 'string') return undefined;
  const lastSeen = statOf(part('seen'))?.mtime.toISOString() ?? record.joinedAt;
  const call = statOf(part('calls'));
  const { client, hidingSince } =
    readNote<Pick<AgentRecord, 'client'> & { hidingSince?: number }>(part('clients')) ?? {};
  return {
    ...record,
    lastSeen,
    awaiting: record.awaiting?.since === lastSeen ? record.awaiting.what : undefined,
    client,
    command: call && {
      began: call.mtimeMs,
      ended: call.size > 0 ? undefined : call.mtimeMs,
      cwd: readText(part('calls'))?.slice(0, -1) || undefined,
      hidesMarkers: hidingSince === call.mtimeMs,
    },
    pausedTurns: readNote<{ spans?: AgentRecord['pausedTurns'] }>(part('paused-turns'))?.spans,
    reminded: exists(part('reminded')),
  };
}

export function removeOldRecords({ state }: Workspace): void {
  for (const name of [...FOLDERS, 'recording', 'watch'])
    fs.rmSync(path.join(assertNoSymlink(state), name), { recursive: true, force: true });
}
