import path from 'node:path';
import { listFolder, lstatOf, uniqueToken } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { readPointer } from '../pointer.js';

/*
 * Slow work is prepared outside the lock, under a hidden name, and a killed process leaves that behind.
 * Only the holder of the fence removes another's draft, and whoever commits one first checks under the fence
 * that it is still there. So taking a live draft for a dead one costs a retry, never a backup.
 */
const LEFTOVER = /^\.(tmp|draft-[0-9a-f]{16})-[0-9a-z]{8,9}-[0-9a-z]+(\.json|\.tar)?$/;
const ABANDONED_AFTER_MS = 10 * 60_000;

const draftPrefix = (sessionId: string): string => `.draft-${quickHash(sessionId)}-`;

export function newDraft(folder: string, sessionId: string): string {
  return path.join(folder, `${draftPrefix(sessionId)}${uniqueToken()}`);
}

export function draftsOf(folder: string, sessionId: string): string[] {
  return leftoversIn(folder).filter((file) => path.basename(file).startsWith(draftPrefix(sessionId)));
}

/** Drafts and temporary files that nothing has touched for a while before `now`. */
export function abandonedLeftovers(workspace: Workspace, now: number): string[] {
  const active = readPointer(workspace);
  return [workspace.state, workspace.backups, ...(active ? [path.join(workspace.sessions, active)] : [])]
    .flatMap(leftoversIn)
    .filter((file) => now - (lstatOf(file)?.mtimeMs ?? now) > ABANDONED_AFTER_MS);
}

function leftoversIn(folder: string): string[] {
  return listFolder(folder).flatMap(({ name }) => (LEFTOVER.test(name) ? path.join(folder, name) : []));
}
