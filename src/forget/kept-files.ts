// The files that the guard writes by appending or for its own use, and that can be cleaned in place.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { REPORT_PREFIX } from '../changes/rules/scope.js';
import { locateRecord } from '../changes/store/location.js';
import { allJournalOwners, historyFolder } from '../history/journal/files.js';
import { recallFolder } from '../recall/purge.js';
import { readSession } from '../sessions/store.js';
import { listFolder, readTextLines, walk } from '../workspace/files.js';
import { EVENTS_FILE, HISTORY_FOLDER, METADATA_FILE } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';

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

export function keptFiles({ workspace, env }: Guard): KeptFile[] {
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
  // An edit that is under way is noted with the text that it replaces.
  const checkouts = path.dirname(locateRecord(workspace, env).local);
  const openCalls = listFolder(checkouts).flatMap(({ name }) =>
    filesIn(path.join(checkouts, name, 'open'), 'state/'),
  );
  return [
    ...inSessions,
    ...openCalls,
    ...state.filter((file) => within(recallFolder(workspace), file.path) === undefined),
  ];
}

/** A page that `report` wrote. It lies among the person's files, but is the guard's to clean. */
export function isReport(file: string): boolean {
  const [first, second] = readTextLines(file);
  return `${first}\n${second}\n`.replaceAll('\r', '') === REPORT_PREFIX;
}
