import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { openRecord } from '../../changes/open.js';
import { namesOf } from '../../changes/rules/file-history.js';
import { byFile, digestOf, type TouchedFile } from '../../continuity/digest.js';
import { linesChanged } from '../../continuity/summary.js';
import { todosOf } from '../../continuity/todos.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { asString } from '../../lib/json.js';
import { parseMoment } from '../../lib/time.js';
import type { Session } from '../../sessions/session.js';
import { listArtifacts } from '../../sessions/store.js';
import { readDocument, readRecord } from '../../sessions/tolerant-reads.js';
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
  const standing = new Set(touched.map(({ path }) => path));
  const unchanged = new Set(digest.histories.filter(({ now }) => !standing.has(now.path)).flatMap(namesOf));
  return {
    session,
    reason,
    note: note && readForgotten(guard.workspace).blank(note),
    endedAt: guard.now(),
    resumedAt,
    artifacts,
    events: readRecord(guard, session).events,
    changedFiles:
      byGit?.filter(({ path, state }) => state !== 'committed' || !unchanged.has(path)) ?? inProject(touched),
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

/** Without git, whether a file is committed cannot be told. */
function inProject(touched: TouchedFile[]): ChangedFile[] {
  return touched
    .filter(({ path }) => !GUARD_FOLDERS.some((folder) => path.startsWith(`${folder}/`)))
    .map(({ path, deleted }): ChangedFile => ({ path, deleted, state: 'written' }))
    .reverse();
}
