import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { openRecord } from '../../changes/open.js';
import { byFile, type Digest, digestOf, type TouchedFile } from '../../continuity/digest.js';
import { linesChanged } from '../../continuity/summary.js';
import { todosOf } from '../../continuity/todos.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { asString } from '../../lib/json.js';
import { parseMoment } from '../../lib/time.js';
import type { Session } from '../../sessions/session.js';
import { listArtifacts } from '../../sessions/store.js';
import { readDocument, tryReadEvents } from '../../sessions/tolerant-reads.js';
import type { EndReason } from '../../sessions/transitions.js';
import { lstatOf } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, SUMMARY_FILE } from '../../workspace/layout.js';
import { GUARD_FOLDERS, projectChanges } from './project-changes.js';
import type { ChangedFile, SummaryFacts } from './render.js';

export function gatherSummaryFacts(
  guard: Guard,
  session: Session,
  reason: EndReason,
  note: string | undefined,
): SummaryFacts {
  // What changed between an ending and a resume is another session's work.
  const reopened = parseMoment(asString(session.metadata.resumed_at));
  const resumedAt = reopened && hasClosingSection(guard, session) ? reopened : undefined;
  const digest = digestOf(guard, session, openRecord, resumedAt);
  const touched = byFile(digest.touches);
  const all = listArtifacts(session);
  const artifacts = resumedAt ? all.filter((name) => changedAt(session, name) >= Date.parse(resumedAt)) : all;
  // A repair may end a session that was abandoned months ago. What git has seen since is not its work.
  const began = reason === 'repair' ? undefined : (reopened ?? session.createdAt);
  const byGit = began === undefined ? undefined : projectChanges(guard.workspace, new Date(began));
  return {
    session,
    reason,
    note: note && readForgotten(guard.workspace).blank(note),
    endedAt: guard.now(),
    resumedAt,
    artifacts,
    events: tryReadEvents(guard, session).events,
    changedFiles: byGit ? reconciled(digest, byGit) : inProject(touched),
    diffstat: linesChanged(guard, session, digest),
    touched,
    todos: todosOf(guard, session),
  };
}

function hasClosingSection(guard: Guard, session: Session): boolean {
  return /^## Closeout\r?$/m.test(readDocument(guard, session, SUMMARY_FILE) ?? '');
}

function changedAt(session: Session, artifact: string): number {
  return lstatOf(path.join(session.path, ARTIFACTS_FOLDER, artifact))?.ctimeMs ?? 0;
}

/**
 * The files are those of the record, as in every other account of the work. Git says which are committed, and adds
 * those that changed unseen. What a pull brought, or what was taken back, is on the record and so is not added.
 */
function reconciled({ touches, histories, recordedPaths }: Digest, byGit: ChangedFile[]): ChangedFile[] {
  const states = new Map(byGit.map(({ path, state }) => [path, state]));
  const recorded = inProject(histories.length > 0 ? byFile(touches) : []);
  const listed = new Set(recorded.map(({ path }) => path));
  const isUnseen = ({ path, state, deleted }: ChangedFile): boolean =>
    !recordedPaths.has(path) || (state === 'uncommitted' && !deleted && !listed.has(path));
  return recorded
    .map((file) => ({ ...file, state: states.get(file.path) ?? file.state }))
    .concat(byGit.filter(isUnseen))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Without git, whether a file is committed cannot be told. */
function inProject(touched: TouchedFile[]): ChangedFile[] {
  return touched
    .filter(({ path }) => !GUARD_FOLDERS.some((folder) => path.startsWith(`${folder}/`)))
    .map(({ path, deleted }): ChangedFile => ({ path, deleted, state: 'written' }))
    .reverse();
}
