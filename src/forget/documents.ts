// Summaries, the Captain's Log and metadata are also rewritten by closeout, so they are cleaned in a commit.
import path from 'node:path';
import type { JsonObject } from '../lib/json.js';
import type { Step } from '../sessions/commit/intent.js';
import { allSessionFolders, readSession } from '../sessions/store.js';
import { listFolder, lstatOf, readText } from '../workspace/files.js';
import { LOG_FOLDER, SUMMARY_FILE } from '../workspace/layout.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Eraser } from './eraser.js';

/** Ids, times and the status must stay readable. Any other key may hold words, since people add their own. */
const STRUCTURAL_KEY =
  /^(session_?id|status|timestamp|started_by|end_reason|replaced_by)$|_(at|agent|session)$/i;

/** The keys of metadata or of a manifest whose values change, with their new values. */
export function eraseFromRecord(record: JsonObject, eraser: Eraser): JsonObject {
  const erase = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? eraser.inText(value) : value;
  const changed = Object.entries(record).flatMap(([key, value]) => {
    if (STRUCTURAL_KEY.test(key)) return [];
    const erased = JSON.stringify(value, erase);
    return erased === JSON.stringify(value) ? [] : [[key, JSON.parse(erased)]];
  });
  return Object.fromEntries(changed);
}

export function documentSteps(workspace: Workspace, eraser: Eraser): Step[] {
  const sessions = allSessionFolders(workspace);
  const logs = path.join(workspace.sessions, LOG_FOLDER);
  const documents = [
    ...sessions.map((session) => path.join(session.path, SUMMARY_FILE)),
    ...listFolder(logs).map(({ name }) => path.join(logs, name)),
  ];
  const rewrites = documents.flatMap((file): Step[] => {
    const before = (lstatOf(file)?.isFile() && readText(file)) || '';
    const text = eraser.inText(before);
    return text === before ? [] : [{ do: 'put', path: file, text }];
  });
  const edits = sessions.flatMap((session): Step[] => {
    const set = eraseFromRecord(readSession(session).metadata, eraser);
    return Object.keys(set).length > 0 ? [{ do: 'metadata', path: session.path, set }] : [];
  });
  return [...rewrites, ...edits];
}

/** Backups that a killed closeout left half made. One that is still running finds its draft gone, and asks to be run again. */
export function draftRemovalSteps({ backups }: Workspace): Step[] {
  return listFolder(backups)
    .filter(({ name }) => name.startsWith('.draft-'))
    .map(({ name }) => ({ do: 'remove', path: path.join(backups, name) }));
}
