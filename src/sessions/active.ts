import type { Guard } from '../agents/guard.js';
import { type AgentPresence, isLive } from '../agents/identity.js';
import { readAgents } from '../agents/presence.js';
import { oneLine } from '../lib/text.js';
import type { Store } from '../workspace/store.js';
import { hasPendingIntent } from './commit/intent.js';
import { transact } from './commit/transaction.js';
import { decideConsent } from './consent.js';
import { pausedSessionOfCaller } from './paused-turns.js';
import { isPointerFresh, readPointer } from './pointer.js';
import { damagedError, noActiveSessionError, notAllowedError } from './refusals.js';
import type { SessionScan } from './scan.js';
import type { Session } from './session.js';
import { readSession, scanSessions, sessionFolder } from './store.js';

/** The active session. If it was found through the pointer, no other session was read, so `damaged` is empty. */
export type ActiveState = Pick<SessionScan, 'active' | 'damaged'>;

/** Undefined if the pointer cannot be trusted. */
export function activeByPointer({ workspace }: Store): ActiveState | undefined {
  const id = readPointer(workspace);
  if (id === undefined || hasPendingIntent(workspace)) return undefined;
  if (id === '') return isPointerFresh(workspace) ? { damaged: [] } : undefined;
  const active = readSession(sessionFolder(workspace, id));
  return active.status === 'active' ? { active, damaged: [] } : undefined;
}

/** Changes nothing, and scans only if the pointer cannot be trusted. */
export function peekActive(store: Store): ActiveState {
  return activeByPointer(store) ?? scanSessions(store.workspace);
}

/** Like `peekActive`, but finishes an interrupted operation and updates the pointer, so the next call is quick. */
export async function loadActive(store: Store): Promise<ActiveState> {
  return activeByPointer(store) ?? transact(store, 'scan', (scan) => ({ result: scan() }));
}

/** Finishes an operation that was interrupted, if there is one, so that the sessions can be read. */
export async function finishInterrupted(store: Store): Promise<void> {
  if (hasPendingIntent(store.workspace)) await loadActive(store);
}

export function requireActive(guard: Guard, { active }: ActiveState = peekActive(guard)): Session {
  if (active) return active;
  // The pointer cannot tell that metadata was damaged in place.
  const { damaged, sessions } = scanSessions(guard.workspace);
  if (damaged[0]) throw damagedError(guard.actor, damaged[0]);
  throw noActiveSessionError(sessions.filter(({ status }) => status === 'paused'));
}

/** The session that the caller works in: the active one, unless it is an agent finishing a turn in a paused one. */
export function peekWorkingSession(guard: Guard, state: ActiveState = peekActive(guard)): ActiveState {
  const paused = pausedSessionOfCaller(guard, state.active);
  return paused ? { active: paused, damaged: [] } : state;
}

export function liveAgents(store: Store, session: Session): AgentPresence[] {
  const now = store.now();
  return readAgents(store.workspace).filter((agent) => agent.session === session.id && isLive(agent, now));
}

/**
 * Says so if the environment names a session other than the active one. Clients hand out stale values, so the disk
 * wins.
 */
export function staleIdMessage({ env }: Guard, active: Session | undefined): string | undefined {
  // `SESSION_ID` is a common name, so it counts only when it looks like one of ours.
  const fallback = env.SESSION_ID?.startsWith('session-') ? env.SESSION_ID : undefined;
  const given = env.ACTIVE_SESSION_ID || fallback;
  if (!given || given === active?.id) return undefined;
  const truth = active ? `the active session is ${active.id}` : 'no session is active';
  return `${env.ACTIVE_SESSION_ID ? 'ACTIVE_SESSION_ID' : 'SESSION_ID'} is stale: it says ${oneLine(given)}, but ${truth}.`;
}

export function noticeStaleId(guard: Guard, active: Session | undefined): void {
  const message = staleIdMessage(guard, active);
  if (message && staleIdMessage(guard, pausedSessionOfCaller(guard, active) ?? active))
    guard.notify({ kind: 'stale-id', message });
}

/** For repairs and settings: open to people and scripts, never to agents. `doing` follows "may not". */
export function requireAdministrator(guard: Guard, doing: string): void {
  const consent = decideConsent(guard.actor, { action: 'administer' });
  if (consent.verdict === 'refuse') throw notAllowedError(consent.denial, doing, peekActive(guard).active);
}
