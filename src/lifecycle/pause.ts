import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { readAgents } from '../agents/presence.js';
import { GuardError } from '../lib/errors.js';
import { named } from '../lib/text.js';
import type { Step } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import { isInTurn, openTurnSpan } from '../sessions/paused-turns.js';
import { consentVoidError, damagedError } from '../sessions/refusals.js';
import { isSameActivePeriod, pausedAt, type Session } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { pausedMetadata } from '../sessions/transitions.js';
import { warnOnError } from '../workspace/store.js';
import { chooseSession, planStop, requireStopConsent } from './stopping.js';

export interface PauseOptions {
  /** An id or a unique part of one. By default, the active session. */
  id?: string;
}

export interface Pause {
  session: Session;
  /** False if it was paused already. */
  paused: boolean;
}

/** Sets the active session aside until `resume`. It has not ended, so it gets no summary, backup or log entry. */
export async function pause(guard: Guard, { id }: PauseOptions = {}): Promise<Pause> {
  const session = await chooseSession(guard, id);
  if (session.defect && session.defect.kind !== 'missing') throw damagedError(guard.actor, session);
  if (session.status === 'paused') return { session, paused: false };
  if (session.status !== 'active') {
    const message = `${named(session.id)} is not active (its status is ${session.status}), so it cannot be paused.`;
    throw new GuardError('conflict', message);
  }
  requireStopConsent(guard, 'pause', session, id !== undefined);

  const paused = await transact(guard, 'pause', (scan) => {
    const current = scan().sessions.find((other) => other.id === session.id);
    if (current?.status === 'paused') return { result: false };
    if (current?.status !== 'active' || !isSameActivePeriod(current, session)) throw consentVoidError();
    return { result: true, ...planStop(guard, scan(), session, pauseSteps(guard, session)) };
  });
  const current = readSession(session);
  if (paused) warnOnError(guard, () => recordTurnsUnderWay(guard, current));
  return { session: current, paused };
}

/** Records which turns continue in the paused session. Hooks do so too, but an agent may run none before a resume. */
function recordTurnsUnderWay({ workspace }: Guard, session: Session): void {
  const from = pausedAt(session);
  for (const agent of readAgents(workspace)) {
    if (from && agent.session === session.id && isInTurn(agent))
      openTurnSpan(workspace, agent.id, session.id, Date.parse(from));
  }
}

/** The metadata stays ignored by git: with no backup yet, a stash or a clean must not take it. */
function pauseSteps(guard: Guard, { path }: Session): Step[] {
  const now = guard.now();
  return [
    { do: 'metadata', path, ...pausedMetadata(guard.actor, now) },
    { do: 'event', path, event: { type: 'paused', at: now.toISOString(), agent: actorName(guard.actor) } },
  ];
}
