import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors, messageOf } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import { exists, ifPresent, listFolder, readText, statOf, walk } from '../workspace/files.js';
import { ARTIFACTS_FOLDER, EVENTS_FILE, METADATA_FILE, SUMMARY_FILE } from '../workspace/layout.js';
import { isReservedName, looksLikeSession, matchId } from '../workspace/session-id.js';
import type { Workspace } from '../workspace/workspace.js';
import { readPointer, readUnsettled } from './pointer.js';
import { type SessionScan, sessionScanOf } from './scan.js';
import { defectiveSession, parseSession, type Session, type SessionFolder } from './session.js';

/** Never throws: metadata that cannot be read is a defect of that session, not of the workspace. */
export function readSession(folder: SessionFolder): Session {
  try {
    const text = readText(`${folder.path}${path.sep}${METADATA_FILE}`, LIMITS.metadataBytes);
    if (text !== undefined) return parseSession(folder, text);
    return defectiveSession(folder, { kind: 'missing', detail: 'there is no such file', mayBeActive: false });
  } catch (error) {
    return defectiveSession(folder, { kind: 'unreadable', detail: messageOf(error), mayBeActive: true });
  }
}

export function sessionFolder(workspace: Workspace, id: string, archived = false): SessionFolder {
  return { id, path: `${archived ? workspace.archive : workspace.sessions}${path.sep}${id}`, archived };
}

/** People keep other things under `sessions/`, such as `findings/`. Those are left alone. */
export function isSessionFolder({ id, path: folder }: SessionFolder): boolean {
  if (isReservedName(id)) return false;
  return (
    looksLikeSession(id) ||
    [METADATA_FILE, ARTIFACTS_FOLDER, SUMMARY_FILE].some((name) => exists(path.join(folder, name)))
  );
}

/** In name order, and without reading any metadata. */
export function listSessionFolders(workspace: Workspace, archived = false): SessionFolder[] {
  return listFolder(archived ? workspace.archive : workspace.sessions)
    .filter((entry) => entry.isDirectory())
    .map((entry) => sessionFolder(workspace, entry.name, archived))
    .filter(isSessionFolder)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Archived sessions too, after the others. */
export function allSessionFolders(workspace: Workspace): SessionFolder[] {
  return [...listSessionFolders(workspace), ...listSessionFolders(workspace, true)];
}

export function scanSessions(workspace: Workspace): SessionScan {
  const sessions = listSessionFolders(workspace).map(readSession);
  // A folder that cannot be listed is a defect of that session, and must not hide the others.
  const lastUsed = (session: Session): number => ignoringErrors(() => lastChange(session)) ?? 0;
  return sessionScanOf(sessions, readPointer(workspace), lastUsed, readUnsettled(workspace));
}

/** By its id, or a unique part of it. */
export function findSession(workspace: Workspace, wanted: string): Session {
  return readSession(matchId(allSessionFolders(workspace), wanted));
}

/** When anything in the session's folder last changed. It visits every file, so keep it off hot paths. */
export function lastChange(session: SessionFolder): number {
  let latest = statOf(session.path)?.mtimeMs ?? 0;
  let latestFile = 0;
  for (const { stats } of walk(session.path)) {
    if (stats.isDirectory()) latest = Math.max(latest, stats.mtimeMs);
    else latestFile = Math.max(latestFile, stats.mtimeMs);
  }
  return latestFile || latest;
}

/** A lower bound of `lastChange` that costs two system calls. */
export function lastLogOrMetadataWrite(session: SessionFolder): number {
  const modified = (name: string): number => statOf(path.join(session.path, name))?.mtimeMs ?? 0;
  return Math.max(modified(EVENTS_FILE), modified(METADATA_FILE));
}

/** Files and links under `artifacts/`, relative to it. */
export function listArtifacts(session: SessionFolder): string[] {
  const entries = [...walk(path.join(session.path, ARTIFACTS_FOLDER))];
  return entries.filter(({ stats }) => !stats.isDirectory()).map(({ name }) => name);
}

/** Removes `folder` and its parents below `stop` for as long as they are empty. */
export function pruneEmptyFolders(folder: string, stop: string): void {
  for (let current = folder; current.length > stop.length; current = path.dirname(current)) {
    if (listFolder(current).length > 0) return;
    ifPresent(() => fs.rmdirSync(current));
  }
}
