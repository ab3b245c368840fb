import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { filesInRecord, sessionDiffstat } from '../../continuity/changed-files.js';
import { findTodos } from '../../continuity/todos.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { asString } from '../../lib/json.js';
import { parseMoment } from '../../lib/time.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import type { Session } from '../../sessions/session.js';
import { listArtifacts } from '../../sessions/store.js';
import { readDocument, readRecord } from '../../sessions/tolerant-reads.js';
import type { EndReason } from '../../sessions/transitions.js';
import { lstatOf } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, SUMMARY_FILE } from '../../workspace/layout.js';
import { GUARD_FOLDERS, projectChanges } from './project-changes.js';
import { type ChangedFile, type SummaryFacts, sinceResume } from './render.js';

export async function gatherSummaryFacts(
  guard: Guard,
  session: Session,
  reason: EndReason,
  note: string | undefined,
): Promise<SummaryFacts> {
  const { events } = readRecord(guard, session);
  const all = listArtifacts(session);
  const todos = findTodos(guard, session, all);
  // What changed between an ending and a resume is another session's work.
  const reopened = parseMoment(asString(session.metadata.resumed_at));
  const resumedAt = reopened && hasClosingSection(guard, session) ? reopened : undefined;
  const artifacts = resumedAt ? all.filter((name) => changedAt(session, name) >= Date.parse(resumedAt)) : all;
  // A repair may end a session that was abandoned months ago. What git has seen since is not its work.
  const began = reason === 'repair' ? undefined : (reopened ?? session.createdAt);
  const byGit = began === undefined ? undefined : projectChanges(guard.workspace, new Date(began));
  const changedFiles = byGit ?? recordedChanges(resumedAt ? sinceResume(events) : events);
  const diffstat = sessionDiffstat(guard, session, resumedAt);
  return {
    session,
    reason,
    note: note && readForgotten(guard.workspace).blank(note),
    endedAt: guard.now(),
    resumedAt,
    artifacts,
    events,
    changedFiles,
    diffstat,
    touched: filesInRecord(guard, session, resumedAt),
    todos,
  };
}

function hasClosingSection(guard: Guard, session: Session): boolean {
  return /^## Closeout\r?$/m.test(readDocument(guard, session, SUMMARY_FILE) ?? '');
}

function changedAt(session: Session, artifact: string): number {
  return lstatOf(path.join(session.path, ARTIFACTS_FOLDER, artifact))?.ctimeMs ?? 0;
}

function recordedChanges(events: SessionEvent[]): ChangedFile[] {
  const changes = new Map<string, ChangedFile>();
  for (const { type, path } of events) {
    if (!path || (type !== 'wrote' && type !== 'promoted')) continue;
    if (!GUARD_FOLDERS.some((folder) => path.startsWith(`${folder}/`)))
      changes.set(path, { path, state: 'written' });
  }
  return [...changes.values()];
}
