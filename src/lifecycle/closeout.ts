import { takeCallerNote } from '../agents/caller-notes.js';
import type { Guard } from '../agents/guard.js';
import type { AgentPresence } from '../agents/identity.js';
import { liveAgents, loadActive, noticeStaleId, requireActive } from '../sessions/active.js';
import { hasPendingIntent, type Step } from '../sessions/commit/intent.js';
import { decideConsent } from '../sessions/consent.js';
import { recordEvents } from '../sessions/events.js';
import { consentVoidError, damagedError, notAllowedError } from '../sessions/refusals.js';
import { isFinished, mustNotBeRewritten, ownerOf, type Session } from '../sessions/session.js';
import { findSession, readSession, scanSessions } from '../sessions/store.js';
import type { AbsenceApprover } from './absent-files.js';
import { moveToArchive } from './archive.js';
import { commitEnding, ifStillUnfinished, prepareEnding } from './ending.js';

export interface CloseoutOptions {
  /** An id or a unique part of one. By default, the active session. */
  id?: string;
  /** Markdown to add to the session's summary. */
  summary?: string;
  archive?: boolean;
  /** Asks a person whether to end it while some of its files are on another branch. Without it, that refuses. */
  approveAbsent?: AbsenceApprover;
}

export interface Closeout {
  session: Session;
  /** False if it had ended already, in which case nothing was added. */
  ended: boolean;
  /** Absent too when a person ended a session that the disk had no room to copy. */
  backup?: string;
  log?: string;
}

export async function closeout(guard: Guard, options: CloseoutOptions = {}): Promise<Closeout> {
  if (hasPendingIntent(guard.workspace)) await loadActive(guard);
  // Choose the session before any slow work, so that one started meanwhile cannot be ended by mistake.
  const session = options.id === undefined ? pinActive(guard) : findSession(guard.workspace, options.id);
  if (mustNotBeRewritten(session)) throw damagedError(guard.actor, session);
  if (!isFinished(session) || options.archive) checkConsent(guard, session, options.id !== undefined);
  const result = isFinished(session) ? { session, ended: false } : await end(guard, session, options);
  if (!options.archive || result.session.archived) return result;
  const [archived = result.session] = await moveToArchive(guard, [result.session]);
  return { ...result, session: archived };
}

function pinActive(guard: Guard): Session {
  const roster = scanSessions(guard.workspace);
  noticeStaleId(guard, roster.active);
  return requireActive(guard, roster);
}

function checkConsent(guard: Guard, session: Session, named: boolean): void {
  const live = liveAgents(guard, session);
  const request = { action: 'closeout', session, named, liveAgents: live.length } as const;
  const consent = decideConsent(guard.actor, { ...request, maybeSubagent: mayBeSubagent(guard, live) });
  if (consent.verdict !== 'refuse') return;
  const active = session.status === 'active' ? session : undefined;
  if (active && guard.actor.kind === 'agent') {
    recordEvents(guard, active, {
      type: 'refused',
      agent: guard.actor.agent.id || 'agent',
      reason: 'closeout',
    });
  }
  throw notAllowedError(consent.denial, `close out ${session.id}`, active);
}

/**
 * A subagent's shell can have the same environment as its parent's. Only the note that the hook left for this call
 * proves that the parent made it.
 */
function mayBeSubagent({ actor, workspace }: Guard, live: AgentPresence[]): boolean {
  if (actor.kind !== 'agent') return false;
  const { id, host } = actor.agent;
  if (!live.some((other) => other.parent === id && other.host === host)) return false;
  return takeCallerNote(workspace, actor.agent, 'closeout', [])?.id !== id;
}

async function end(guard: Guard, session: Session, options: CloseoutOptions): Promise<Closeout> {
  const ending = await prepareEnding(guard, session, 'closeout', options.summary, options.approveAbsent);
  const done = await commitEnding(guard, 'closeout', ending, ({ active, rivals }) => {
    if (!ifStillUnfinished(session)) return undefined;
    const successor = [active, ...rivals].find((other) => other && other.id !== session.id);
    const steps = [...approval(guard, session), ...ending.steps()];
    return { result: true, steps, active: successor?.id ?? null };
  });
  if (done) return { ...done.ended, backup: done.ended.backup || undefined, ended: true };
  const current = readSession(session);
  // Another process ended the session and it was resumed since, so "already ended" would be false.
  if (current.status === 'active') throw consentVoidError();
  return { session: current, ended: false };
}

/** An agent that ends a session it does not own got here through the host's dialog. */
function approval({ actor }: Guard, session: Session): Step[] {
  if (actor.kind !== 'agent' || ownerOf(session) === actor.agent.id) return [];
  return [
    { do: 'event', path: session.path, event: { type: 'approved', agent: 'person', reason: 'dialog' } },
  ];
}
