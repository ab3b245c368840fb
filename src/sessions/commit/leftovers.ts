import fs from 'node:fs';
import path from 'node:path';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { listFolder, lstatOf, readText, uniqueToken } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { readPointer } from '../pointer.js';
import { intentFile } from './intent.js';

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

/** Call under the lock, before planning to commit a draft. `what` names it at the start of a sentence. */
export function requireDraft(isThere: boolean, what: string): void {
  if (isThere) return;
  throw new GuardError('io', `${what} was removed before it could be used.`, {
    hints: ['Run the command again.'],
  });
}

/** Deletes a draft, unless an unfinished commit needs it. It never throws, since a later command can remove it. */
export function discardDraft(workspace: Workspace, draft: string, ...companions: string[]): void {
  ignoringErrors(() => {
    if (readText(intentFile(workspace))?.includes(path.basename(draft))) return;
    for (const file of [draft, ...companions]) fs.rmSync(file, { recursive: true, force: true });
  });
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
