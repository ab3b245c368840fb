import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { loadActive, peekActive, requireActive, requireAdministrator } from '../sessions/active.js';
import { consentVoidError, damagedError, declinedError } from '../sessions/refusals.js';
import { isSameActivePeriod, mustNotBeRewritten, type Session, saysActive } from '../sessions/session.js';
import { findSession, readSession } from '../sessions/store.js';
import { exists } from '../workspace/files.js';
import { type Move, mergeInto, planMoves } from '../writes/merge-session.js';
import { endDuplicate, requireStillActive } from './endings.js';

export interface MergeQuestion {
  source: Session;
  into: Session;
  moves: Move[];
}

export interface MergeOptions {
  /** Asked before anything changes; false declines. No lock is held meanwhile. */
  approve?: (question: MergeQuestion) => boolean | Promise<boolean>;
  /** Only say what would move. */
  dryRun?: boolean;
}

export interface Merge {
  /** The id of the session that is now gone. */
  merged: string;
  into: Session;
  moves: Move[];
  /** The backup's manifest, if the duplicate said it was active and so was ended first. */
  backup?: string;
}

/** Folds another session into the active one, keeping both files on a clash. */
export async function merge(
  guard: Guard,
  id: string,
  { approve, dryRun }: MergeOptions = {},
): Promise<Merge> {
  if (!dryRun) requireAdministrator(guard, 'merge sessions');
  const state = dryRun ? peekActive(guard) : await loadActive(guard);
  const source = findSession(guard.workspace, id);
  const into = requireActive(guard, state);
  if (source.path === into.path) {
    throw new GuardError('conflict', `${source.id} is the active session, so it cannot be merged away.`, {
      hints: ['To keep another one active instead: session-guard doctor --fix --keep <id>'],
    });
  }
  if (mustNotBeRewritten(source)) throw damagedError(guard.actor, source);
  if (dryRun) return { merged: source.id, into, moves: planMoves(source, into) };
  if (approve) {
    if (!(await approve({ source, into, moves: planMoves(source, into) }))) throw declinedError();
    requireStillActive(into);
    const current = readSession(source);
    if (!exists(source.path) || current.status !== source.status || !isSameActivePeriod(current, source))
      throw consentVoidError();
  }
  const isOpen = saysActive(source) || source.status === 'paused';
  const ended = isOpen ? await endDuplicate(guard, 'merge', source, into) : undefined;
  return { merged: source.id, into, moves: await mergeInto(guard, source, into), backup: ended?.backup };
}
