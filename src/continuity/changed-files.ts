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
  const files = new Map<string, TouchedFile>();
  const touch = (path: string, agent: string | undefined, deleted: boolean): void => {
    const agents = files.get(path)?.agents ?? [];
    if (agent && !agents.includes(agent)) agents.push(agent);
    files.delete(path);
    files.set(path, { path, agents, deleted });
  };
  for (const change of changesIn(guard, session))
    for (const { path, after } of change.files) touch(path, change.agent, !after);
  for (const { type, path, agent } of files.size > 0 ? [] : readRecord(guard, session).events)
    if (path && (type === 'wrote' || type === 'removed')) touch(path, agent, type === 'removed');
  return [...files.values()].reverse();
}

function changesIn(guard: Guard, session: Session, since?: string): Change[] {
  const filter = { session: session.id, since: since ? new Date(since) : undefined };
  const changes = orWarn(guard, session, () => selectChanges(openRecord(guard), filter)) ?? [];
  return changes.filter(({ byGit }) => !byGit);
}
