// What a session changed, by the record of changes.
import type { Guard } from '../agents/guard.js';
import { type Diffstat, diffstat } from '../changes/diffs.js';
import { openRecord } from '../changes/open.js';
import { type Change, isUnder } from '../changes/rules/change.js';
import { selectChanges } from '../changes/select.js';
import type { Session } from '../sessions/session.js';
import { orWarn, readRecord } from '../sessions/tolerant-reads.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import type { TouchedFile } from './rules/work-text.js';

/** Lines added and removed in the project's files, by agent. Artifacts are left out. */
export function sessionDiffstat(guard: Guard, session: Session, since?: string): Diffstat[] {
  const inProject = changesIn(guard, session, since)
    .map((change) => ({ ...change, files: change.files.filter(({ path }) => !isUnder(path, SESSIONS_DIR)) }))
    .filter(({ files }) => files.length > 0);
  return inProject.length === 0
    ? []
    : (orWarn(guard, session, () => diffstat(openRecord(guard), inProject)) ?? []);
}

/** The latest first. Where the record has nothing, as when it is off, the session's events name what was written. */
export function touchedFiles(guard: Guard, session: Session): TouchedFile[] {
  const recorded = filesInRecord(guard, session);
  if (recorded.length > 0) return recorded;
  return byFile(
    readRecord(guard, session).events.flatMap(({ type, path, agent }) =>
      path && (type === 'wrote' || type === 'removed') ? { path, agent, deleted: type === 'removed' } : [],
    ),
  );
}

/** The latest first, by the record of changes alone. */
export function filesInRecord(guard: Guard, session: Session, since?: string): TouchedFile[] {
  return byFile(
    changesIn(guard, session, since).flatMap(({ agent, files }) =>
      files.map(({ path, after }) => ({ path, agent, deleted: !after })),
    ),
  );
}

function byFile(touches: { path: string; agent?: string; deleted: boolean }[]): TouchedFile[] {
  const files = new Map<string, TouchedFile>();
  for (const { path, agent, deleted } of touches) {
    const agents = files.get(path)?.agents ?? [];
    if (agent && !agents.includes(agent)) agents.push(agent);
    files.delete(path);
    files.set(path, { path, agents, deleted });
  }
  return [...files.values()].reverse();
}

function changesIn(guard: Guard, session: Session, since?: string): Change[] {
  const filter = { session: session.id, since: since ? new Date(since) : undefined };
  const changes = orWarn(guard, session, () => selectChanges(openRecord(guard), filter)) ?? [];
  return changes.filter(({ byGit }) => !byGit);
}
