// Summaries, the Captain's Log and metadata are also rewritten by closeout, so they are cleaned in a commit.
import path from 'node:path';
import type { JsonObject } from '../lib/json.js';
import type { Step } from '../sessions/commit/intent.js';
import { allSessionFolders, readSession } from '../sessions/store.js';
import { listFolder, lstatOf, readText } from '../workspace/files.js';
import { LOG_FOLDER, SUMMARY_FILE } from '../workspace/layout.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Eraser } from './eraser.js';

/** The keys that hold people's words. The others are ids, times and the status, which must stay readable. */
const WORDED_KEYS = ['topic', 'handoff', 'description', 'purpose', 'goal'];

/** The keys whose values change, with their new values. */
export function eraseFromMetadata(metadata: JsonObject, eraser: Eraser): JsonObject {
  const changed = WORDED_KEYS.flatMap((key) => {
    const value = metadata[key];
    return typeof value === 'string' && eraser.inText(value) !== value ? [[key, eraser.inText(value)]] : [];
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
    const set = eraseFromMetadata(readSession(session).metadata, eraser);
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
