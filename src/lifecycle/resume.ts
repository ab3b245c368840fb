import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { finishInterrupted } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { withOtherBranches } from '../sessions/other-branches.js';
import { consentVoidError, damagedError } from '../sessions/refusals.js';
import { type Session, salvagedMetadata } from '../sessions/session.js';
import { findSession, readSession, sessionFolder } from '../sessions/store.js';
import { resumedMetadata } from '../sessions/transitions.js';
import { exists } from '../workspace/files.js';
import { describePlace, waysToBringBack } from '../workspace/git/place.js';
import { trackedFiles } from '../workspace/git.js';
import { METADATA_FILE } from '../workspace/layout.js';
import { type Activation, type ActivationPlan, activate } from './activation.js';
import { closeIfIdle } from './idle.js';
import type { StartOptions } from './start.js';

/** Reopens a finished, paused or archived session, under the same guard as `start`. */
export async function resume(
  guard: Guard,
  id: string,
  { approve }: Pick<StartOptions, 'approve'> = {},
): Promise<Activation> {
  await finishInterrupted(guard);
  await closeIfIdle(guard);
  const session = findSession(guard.workspace, id);
  if (session.defect && session.defect.kind !== 'missing') throw damagedError(guard.actor, session);
  const heldIn = withOtherBranches(guard.workspace, [session])[0]?.defect?.heldIn;
  if (heldIn) {
    const message = `${named(session.id)} is ${describePlace(heldIn)}, so it cannot be resumed here.`;
    throw new GuardError('conflict', message, { hints: waysToBringBack([heldIn]) });
  }
  const activation = await activate(guard, {
    operation: 'resume',
    name: session.id,
    resuming: session,
    approve,
    satisfiedBy: (active) => active.path === session.path,
    open: () => planResume(guard, session),
  });
  if (activation.created) warnIfTracked(guard, activation.session);
  return activation;
}

/** `.gitignore` does not affect tracked files, and the guard never edits git's index, so it can only warn. */
function warnIfTracked(guard: Guard, session: Session): void {
  if (!trackedFiles(session.path).includes(METADATA_FILE)) return;
  const message = `Git tracks ${session.id}/${METADATA_FILE}, which now says active. Until the session is closed out, a commit of that file carries "active" to other clones, and a stash takes it away here.`;
  guard.notify({ kind: 'warning', message });
}

function planResume(guard: Guard, session: Session): ActivationPlan {
  const { id } = session;
  // Consent was judged on the session as it was read before the lock.
  const current = readSession(session);
  if (!exists(session.path) || current.endedAt !== session.endedAt) throw consentVoidError();
  const folder = sessionFolder(guard.workspace, id).path;
  const clash = `${id} is both in the archive and outside it, so it cannot be moved back.`;
  if (session.archived && exists(folder)) throw new GuardError('conflict', clash);
  const { set, unset } = resumedMetadata(guard.actor, guard.now());
  const steps: Step[] = [
    { do: 'ignore', path: folder, active: true },
    { do: 'event', path: folder, event: { type: 'resumed', session: id, agent: actorName(guard.actor) } },
    { do: 'metadata', path: folder, set: { ...salvagedMetadata(session), ...set }, unset },
  ];
  return { id, steps: session.archived ? [{ do: 'move', path: session.path, to: folder }, ...steps] : steps };
}
