import fs from 'node:fs';
import path from 'node:path';
import { readText, statOf, writeInPlace } from '../workspace/files.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { SessionFolder } from './session.js';
import { listSessionFolders, sessionFolder } from './store.js';

/*
 * `state/watch` names the sessions whose metadata is checked after every shell call, as one line of words
 * that the shim can expand: `*` for all of them, or the newest few once there are too many to look at each.
 */
const WATCH_ALL_UP_TO = 100;
const NEWEST = 8;
const PLAIN_ID = /^session-[\w.-]+$/;

const watchFile = ({ state }: Workspace): string => path.join(state, 'watch');

/** Whether no folder has come or gone under `sessions/` since the list was made. */
export function isWatchlistFresh(workspace: Workspace): boolean {
  return (statOf(watchFile(workspace))?.mtimeMs ?? 0) > (statOf(workspace.sessions)?.mtimeMs ?? 0);
}

export function writeWatchlist(workspace: Workspace, folders: SessionFolder[]): void {
  const plain = folders.map(({ id }) => id).filter((id) => PLAIN_ID.test(id));
  const line = folders.length <= WATCH_ALL_UP_TO ? '*' : plain.slice(-NEWEST).join(' ');
  writeInPlace(stateFile(workspace, 'watch'), `${line}\n`);
}

/**
 * For an agent whose conversation began before the hooks did. The list is marked stale, so that the next prompt
 * still checks every session.
 */
export function ensureWatchlist(workspace: Workspace): void {
  if (statOf(watchFile(workspace))) return;
  writeWatchlist(workspace, listSessionFolders(workspace));
  fs.lutimesSync(watchFile(workspace), 0, 0);
}

export function watchedSessions(workspace: Workspace): SessionFolder[] {
  const line = readText(watchFile(workspace))?.trim() || '*';
  return line === '*'
    ? listSessionFolders(workspace)
    : line.split(' ').flatMap((id) => (PLAIN_ID.test(id) ? sessionFolder(workspace, id) : []));
}
