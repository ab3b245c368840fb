// The files that the guard writes by appending or for its own use, and that can be cleaned in place.
import path from 'node:path';
import { allJournalOwners, historyFolder } from '../history/journal/files.js';
import { recallFolder } from '../recall/purge.js';
import { readSession } from '../sessions/store.js';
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
const NOT_SEARCHED = ['code', 'runtime', 'checked', 'active', 'sessions-checked', 'changes'];

/** Numbered or not: what a rewrite or a restore set aside, and the records of a session that was merged in. */
const RECORD_COPY =
  /^(artifacts\/notes\/from-[^/]+\/)?(metadata(-\d+)?\.json\.(original|from-backup)|session-summary(-\d+)?\.md\.from-backup)$|^artifacts\/notes\/from-[^/]+\/(session-summary\.md|events\.jsonl)$/;

/** Whether a file of a session is the guard's to clean in place, by its name inside the session. */
export function isKeptName(name: string): boolean {
  return name === EVENTS_FILE || name.startsWith(`${HISTORY_FOLDER}/`) || RECORD_COPY.test(name);
}

export function filesIn(folder: string, prefix: string): KeptFile[] {
  return [...walk(folder, prefix)]
    .filter(({ stats }) => stats.isFile())
    .map(({ name, path }) => ({ name, path }));
}

export function keptFiles(workspace: Workspace): KeptFile[] {
  const inSessions = allJournalOwners(workspace).flatMap((session) => {
    if (!session) {
      const unfiled = filesIn(historyFolder(workspace, session), `${HISTORY_FOLDER}/`);
      // The markers are hashes, in which a short text could turn up by chance.
      return unfiled.filter(({ name }) => !name.startsWith(`${HISTORY_FOLDER}/forgotten/`));
    }
    // Metadata that parses is cleaned in a commit.
    return filesIn(session.path, '').filter(({ name }) =>
      name === METADATA_FILE ? readSession(session).defect?.kind === 'broken' : isKeptName(name),
    );
  });
  const state = listFolder(workspace.state)
    .filter(({ name }) => !NOT_SEARCHED.includes(name))
    .flatMap((entry) => {
      const file = path.join(workspace.state, entry.name);
      return entry.isDirectory() ? filesIn(file, 'state/') : { name: 'state/', path: file };
    });
  return [...inSessions, ...state.filter((file) => within(recallFolder(workspace), file.path) === undefined)];
}
