// Finds what a clone may have planted in the guard's folders, in order to name it.
import path from 'node:path';
import { listFolder } from './files.js';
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
