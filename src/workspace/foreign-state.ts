import path from 'node:path';
import { ignoringErrors } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { listFolder, lstatOf, readNote, statOf, writeNote } from './files.js';
import {
  ARTIFACT_KINDS,
  ARTIFACTS_FOLDER,
  BACKUPS_DIR,
  GUARD_DIR,
  HISTORY_FOLDER,
  LOG_FOLDER,
  UNFILED_FOLDER,
} from './layout.js';
import { linkOnWayTo } from './own-folders.js';
import type { Workspace } from './workspace.js';

/** The folders that the guard writes in, apart from each session's. */
function mainFolders({ root, sessions, archive, state }: Workspace): string[] {
  const inSessions = [LOG_FOLDER, UNFILED_FOLDER].map((name) => path.join(sessions, name));
  return [path.join(root, GUARD_DIR), state, path.join(root, BACKUPS_DIR), sessions, archive, ...inSessions];
}

/** The links that the guard refuses to follow, in its main folders and those of these sessions. */
export function refusedLinks(workspace: Workspace, sessionFolders: string[]): string[] {
  const artifactFolders = sessionFolders.flatMap((folder) =>
    ARTIFACT_KINDS.map((kind) => path.join(folder, ARTIFACTS_FOLDER, kind)),
  );
  const listed = [
    ...mainFolders(workspace),
    ...listFolder(workspace.state).map(({ name }) => path.join(workspace.state, name)),
    path.join(workspace.root, GUARD_DIR, 'hooks'),
    ...sessionFolders.flatMap((folder) => [folder, path.join(folder, HISTORY_FOLDER)]),
  ];
  const inside = listed.flatMap((folder) =>
    listFolder(folder).flatMap((entry) => (entry.isSymbolicLink() ? path.join(folder, entry.name) : [])),
  );
  return [...new Set([...listed, ...inside, ...artifactFolders].flatMap((file) => linkOnWayTo(file) ?? []))];
}

/** The cheap part of `refusedLinks`, for the start of a conversation. */
export function refusedMainLink(workspace: Workspace): string | undefined {
  return mainFolders(workspace).map(linkOnWayTo).find(Boolean);
}

/** With fewer entries, listing them costs no more than reading a note. */
const WORTH_REMEMBERING = 200;
/** A folder modified within this time could change again without its mtime changing, so its listing is not cached. */
const SETTLED_MS = 2000;

/**
 * Names under `sessions/` that could pass for a message or control a terminal. The guard makes none.
 * With `remember`, a long listing's result is kept under `state/` until either folder changes.
 */
export function oddSessionNames({ sessions, archive, state }: Workspace, remember = false): string[] {
  try {
    const file = path.join(state, 'odd-names');
    const times = [sessions, archive].map((folder) => statOf(folder)?.ctimeMs ?? 0);
    const known = lstatOf(file)?.isFile() ? readNote<{ times: string; names: string[] }>(file) : undefined;
    if (known?.times === times.join() && Array.isArray(known.names)) return known.names;

    const all = [sessions, archive].flatMap(listFolder).map(({ name }) => name);
    const names = all.filter((name) => named(name) !== name);
    if (remember && all.length > WORTH_REMEMBERING && Date.now() - Math.max(...times) > SETTLED_MS)
      ignoringErrors(() => writeNote(file, { times: times.join(), names }));
    return names;
  } catch {
    // No message can hold a name from a folder that cannot be listed, and other code reports that failure.
    return [];
  }
}
