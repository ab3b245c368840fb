import { actorName } from '../core/consent.js';
import { GuardError } from '../core/errors.js';
import { resumedMetadata } from '../core/lifecycle.js';
import { consentVoidError, damagedError } from '../core/refusals.js';
import type { Session } from '../core/session.js';
import { exists } from '../store/files.js';
import type { Step } from '../store/intent.js';
import { findSession, readSession, sessionFolder } from '../store/sessions.js';
import { type Activation, activate, type Opening } from './activation.js';
import type { Guard } from './guard.js';
import { closeIfIdle } from './idle.js';
import type { StartOptions } from './start.js';

/** Reopens a finished, paused or archived session, under the same guard as `start`. */
export async function resume(guard: Guard, id: string, { approve }: StartOptions = {}): Promise<Activation> {
  await closeIfIdle(guard);
  const session = findSession(guard.workspace, id);
  if (session.defect && session.defect.kind !== 'missing') throw damagedError(guard.actor, session);
  return activate(guard, {
    operation: 'resume',
    name: session.id,
    resuming: session,
    approve,
    satisfiedBy: (active) => active.path === session.path,
    open: () => reopening(guard, session),
  });
}

function reopening(guard: Guard, session: Session): Opening {
  const { id } = session;
  // Consent was judged on the session as it was read before the lock.
  const current = readSession(session);
  if (!exists(session.path) || current.endedAt !== session.endedAt) throw consentVoidError();
  const folder = sessionFolder(guard.workspace, id).path;
  if (session.archived && exists(folder)) {
    throw new GuardError(
      'conflict',
      `${id} is both in the archive and outside it, so it cannot be moved back.`,
    );
  }
  const change = resumedMetadata(guard.actor, guard.now());
  if (session.defect)
    change.set = { session_id: id, topic: session.topic, created_at: session.createdAt, ...change.set };
  const steps: Step[] = [
    { do: 'ignore', path: folder, active: true },
    { do: 'event', path: folder, event: { type: 'resumed', session: id, agent: actorName(guard.actor) } },
    { do: 'metadata', path: folder, ...change },
  ];
  return { id, steps: session.archived ? [{ do: 'move', path: session.path, to: folder }, ...steps] : steps };
}
