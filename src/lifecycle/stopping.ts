// What `closeout` and `pause` share: which session is meant, and who may stop the work in it.
import type { Guard } from '../agents/guard.js';
import type { AgentPresence } from '../agents/identity.js';
import { takeTicket } from '../agents/tickets.js';
import { finishInterrupted, liveAgents, noticeStaleId, requireActive } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import type { Plan } from '../sessions/commit/transaction.js';
import { decideConsent, STOP_VERBS, type StopAction } from '../sessions/consent.js';
import type { NewEvent } from '../sessions/event-types.js';
import { recordEvents } from '../sessions/events.js';
import { errorText, messageForEventLog, notAllowedError } from '../sessions/refusals.js';
import type { SessionScan } from '../sessions/scan.js';
import { ownerOf, type Session } from '../sessions/session.js';
import { findSession, scanSessions } from '../sessions/store.js';

/** Call it before any slow work, so that a session started meanwhile cannot be stopped by mistake. */
export async function chooseSession(guard: Guard, id: string | undefined): Promise<Session> {
  await finishInterrupted(guard);
  if (id !== undefined) return findSession(guard.workspace, id);
  const scan = scanSessions(guard.workspace);
  noticeStaleId(guard, scan.active);
  return requireActive(guard, scan);
}

export function requireStopConsent(guard: Guard, action: StopAction, session: Session, named: boolean): void {
  const live = liveAgents(guard, session);
  const maybeSubagent = mayBeSubagent(guard, action, live);
  const request = { action, session, named, liveAgents: live.length, maybeSubagent };
  const consent = decideConsent(guard.actor, request);
  if (consent.verdict !== 'refuse') return;
  const active = session.status === 'active' ? session : undefined;
  const error = notAllowedError(consent.denial, `${STOP_VERBS[action]} ${session.id}`, active);
  if (active && guard.actor.kind === 'agent')
    recordEvents(guard, active, {
      type: 'refused',
      agent: guard.actor.agent.id || 'agent',
      reason: action,
      message: messageForEventLog(guard.workspace, errorText(error)),
    });
  throw error;
}

/**
 * A subagent's shell can have the same environment as its parent's. Only the ticket that the hook left for this call
 * proves that the parent made it.
 */
function mayBeSubagent({ actor, workspace }: Guard, action: StopAction, live: AgentPresence[]): boolean {
  if (actor.kind !== 'agent') return false;
  const { id, host } = actor.agent;
  if (!live.some((other) => other.parent === id && other.host === host)) return false;
  return takeTicket(workspace, actor.agent, action, [])?.id !== id;
}

/** The transaction that stops work in `session` by `steps`. Any other session that says it is active takes over. */
export function planStop(
  { actor }: Guard,
  scan: SessionScan,
  session: Session,
  steps: Step[],
): Omit<Plan<never>, 'result'> {
  const successor = [scan.active, ...scan.rivals].find((other) => other && other.id !== session.id);
  const active = successor?.id ?? null;
  if (actor.kind !== 'agent' || ownerOf(session) === actor.agent.id) return { steps, active };
  // An agent that stops a session it does not own got here through the client's dialog.
  const event: NewEvent = { type: 'approved', agent: 'person', reason: 'dialog' };
  return { steps: [{ do: 'event', path: session.path, event }, ...steps], active };
}
