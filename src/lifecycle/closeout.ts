import type { Guard } from '../agents/guard.js';
import { consentVoidError, damagedError } from '../sessions/refusals.js';
import { isFinished, mustNotBeRewritten, type Session } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { moveToArchive } from './archive.js';
import { type AbsenceApprover, endSession, ifStillUnfinished } from './ending.js';
import { chooseSession, planStop, requireStopConsent } from './stopping.js';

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
  const session = await chooseSession(guard, options.id);
  if (mustNotBeRewritten(session)) throw damagedError(guard.actor, session);
  if (!isFinished(session) || options.archive)
    requireStopConsent(guard, 'closeout', session, options.id !== undefined);
  const result = isFinished(session) ? { session, ended: false } : await end(guard, session, options);
  if (!options.archive || result.session.archived) return result;
  const [archived = result.session] = await moveToArchive(guard, [result.session]);
  return { ...result, session: archived };
}

async function end(guard: Guard, session: Session, options: CloseoutOptions): Promise<Closeout> {
  const ended = await endSession(guard, session, {
    operation: 'closeout',
    reason: 'closeout',
    note: options.summary,
    approveAbsent: options.approveAbsent,
    plan: (scan, endingSteps) => ifStillUnfinished(session) && planStop(guard, scan, session, endingSteps()),
  });
  if (ended) return { ...ended, backup: ended.backup || undefined, ended: true };
  const current = readSession(session);
  // The session was paused meanwhile, or ended and resumed, so "already ended" would be false.
  if (current.status === 'active' || current.status === 'paused') throw consentVoidError();
  return { session: current, ended: false };
}
