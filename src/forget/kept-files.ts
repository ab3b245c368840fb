// The files that the guard writes by appending or for its own use, and that can be cleaned where they lie.
import path from 'node:path';
import { everyPlace, historyFolder } from '../history/journal.js';
import { recallFolder } from '../recall/purge.js';
import { listFolder, walk } from '../workspace/files.js';
import { EVENTS_FILE, HISTORY_FOLDER, METADATA_FILE } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';

export interface KeptFile {
  path: string;
  /** As it would be named inside a session, or in a backup of one. */
  name: string;
}

/** Under `state/`: compiled code, this machine's paths, the active id, and the change record, which cleans itself. */
const NOT_SEARCHED = ['code', 'runtime', 'checked', 'active', 'watch', 'changes'];

export function filesIn(folder: string, prefix: string): KeptFile[] {
  return [...walk(folder, prefix)]
    .filter(({ stats }) => stats.isFile())
    .map(({ name, path }) => ({ name, path }));
}

export function keptFiles(workspace: Workspace): KeptFile[] {
  const inSessions = everyPlace(workspace).flatMap((session) => {
    const history = filesIn(historyFolder(workspace, session), `${HISTORY_FOLDER}/`);
    // The markers are hashes, in which a short text could turn up by chance.
    if (!session) return history.filter(({ name }) => !name.startsWith(`${HISTORY_FOLDER}/forgotten/`));
    const records = listFolder(session.path)
      .filter(({ name }) => name === EVENTS_FILE || name.startsWith(`${METADATA_FILE}.original`))
      .map(({ name }) => ({ name, path: path.join(session.path, name) }));
    return [...history, ...records];
  });
  const state = listFolder(workspace.state)
    .filter(({ name }) => !NOT_SEARCHED.includes(name))
    .flatMap((entry) => {
      const file = path.join(workspace.state, entry.name);
      return entry.isDirectory() ? filesIn(file, 'state/') : { name: 'state/', path: file };
    });
  return [...inSessions, ...state.filter((file) => within(recallFolder(workspace), file.path) === undefined)];
}
