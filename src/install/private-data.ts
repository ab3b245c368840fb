import path from 'node:path';
import { locateRecord } from '../changes/store/location.js';
import { isReport } from '../forget/kept-files.js';
import { keptFolder } from '../kept/store.js';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { allSessionFolders } from '../sessions/store.js';
import { exists, statOf } from '../workspace/files.js';
import { BACKUPS_DIR, HISTORY_FOLDER, REPORT_FILE, UNFILED_FOLDER } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';

export interface PrivateData {
  /** An absolute path, in which `*` stands for each session. */
  path: string;
  holds: string;
}

/** Where the guard keeps this workspace's conversations and files, apart from the folders in `discarded`. */
export function privateDataOf(workspace: Workspace, env: Environment, discarded: string[]): PrivateData[] {
  const { root, sessions, archive, state } = workspace;
  const folders = statOf(sessions)?.isDirectory() ? allSessionFolders(workspace) : [];
  const histories = [false, true]
    .filter((archived) =>
      folders.some((folder) => folder.archived === archived && exists(`${folder.path}/${HISTORY_FOLDER}`)),
    )
    .map((archived) => ({
      path: path.join(archived ? archive : sessions, '*', HISTORY_FOLDER),
      holds: 'conversations, unmasked',
    }));
  const record = locateRecord(workspace, env);
  const kept = keptFolder(record);
  const report = path.join(root, REPORT_FILE);
  const hasReport = statOf(report)?.isFile() && ignoringErrors(() => isReport(report));
  const others = [
    { path: path.join(sessions, UNFILED_FOLDER), holds: 'conversations held with no session, unmasked' },
    { path: path.join(root, BACKUPS_DIR), holds: 'backups of sessions, with their conversations' },
    ...(kept ? [{ path: kept, holds: 'kept copies of ignored, secret and large files' }] : []),
    { path: record.store, holds: 'recorded versions of files, and prompts' },
    { path: state, holds: 'notes on agents, and any search index of conversations' },
    ...(hasReport ? [{ path: report, holds: 'a report, which may have prompts and diffs' }] : []),
  ];
  const stays = (data: PrivateData): boolean =>
    exists(data.path) && !discarded.some((folder) => within(folder, data.path) !== undefined);
  return [...histories, ...others.filter(stays)];
}
