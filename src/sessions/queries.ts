import type { Guard } from '../agents/guard.js';
import { GuardError, ignoringErrors } from '../lib/errors.js';
import { statOf } from '../workspace/files.js';
import { matchId } from '../workspace/session-id.js';
import { noticeStaleId, requireActive } from './active.js';
import { type EventLog, readEvents } from './events.js';
import { withOtherBranches } from './other-branches.js';
import { damagedError, sessionActiveError } from './refusals.js';
import type { Session } from './session.js';
import {
  allSessionFolders,
  findSession,
  listArtifacts,
  listSessionFolders,
  readSession,
  scanSessions,
} from './store.js';

export interface ListOptions {
  /** Include archived sessions. */
  archived?: boolean;
}

export interface SessionDetails {
  session: Session;
  artifacts: string[];
}

export interface SessionLog extends EventLog {
  session: Session;
}

/** Oldest first. */
export function list(guard: Guard, { archived = false }: ListOptions = {}): Session[] {
  if (statOf(guard.workspace.sessions)?.isDirectory() === false) {
    const message = `${guard.workspace.sessions} is not a folder, so it holds no sessions and none can start.`;
    guard.notify({ kind: 'warning', message });
  }
  const sessions = (archived ? allSessionFolders : listSessionFolders)(guard.workspace).map(readSession);
  const began = ({ createdAt = '' }: Session): string => createdAt;
  return withOtherBranches(guard.workspace, sessions).sort(
    (a, b) => Number(began(a) > began(b)) - Number(began(a) < began(b)),
  );
}

export function countArchived({ workspace }: Guard): number {
  return listSessionFolders(workspace, true).length;
}

/** The session that `id` names, or the active one. */
export function selectSession(guard: Guard, id?: string): Session {
  const session = id === undefined ? requireActive(guard) : findSession(guard.workspace, id);
  if (session.defect?.kind === 'newer') throw damagedError(guard.actor, session);
  return session;
}

export function show(guard: Guard, id?: string): SessionDetails {
  const session = selectSession(guard, id);
  return { session, artifacts: listArtifacts(session) };
}

export function log(guard: Guard, id?: string): SessionLog {
  const session = selectSession(guard, id);
  return { session, ...readEvents(session) };
}

/** Throws unless `id` is the active session or none is active. Returns the active session. */
export function check(guard: Guard, id: string): Session | undefined {
  if (id.trim() === '') throw new GuardError('usage', 'The id to check is empty.');
  const { sessions, active, damaged } = scanSessions(guard.workspace);
  if (!active && damaged[0]) throw damagedError(guard.actor, damaged[0]);
  noticeStaleId(guard, active);
  if (!active || ignoringErrors(() => matchId(sessions, id)) === active) return active;
  throw sessionActiveError(guard.actor, active, id);
}
