import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { markdownText } from '../lib/text.js';
import { loadActive, peekActive, requireActive, requireAdministrator } from '../sessions/active.js';
import { consentVoidError, damagedError } from '../sessions/refusals.js';
import { activePeriodOf, mustNotBeRewritten, type Session, saysActive } from '../sessions/session.js';
import { findSession, readSession } from '../sessions/store.js';
import { exists } from '../workspace/files.js';
import { type Move, mergeInto, planMoves } from '../writes/merge-session.js';
import { endDuplicate, requireStillActive } from './end-duplicate.js';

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
    if (!(await approve({ source, into, moves: planMoves(source, into) })))
      throw new GuardError('declined', 'Cancelled. Nothing was changed.');
    requireStillActive(into);
    if (!isAsShown(source)) throw consentVoidError();
  }
  const note = `Merged into ${markdownText(into.id)}.`;
  const ended =
    saysActive(source) || source.status === 'paused'
      ? await endDuplicate(guard, 'merge', {
          duplicate: source,
          kept: into,
          note,
          metadata: { merged_into: into.id },
        })
      : undefined;
  return { merged: source.id, into, moves: await mergeInto(guard, source, into), backup: ended?.backup };
}

function isAsShown(session: Session): boolean {
  const current = readSession(session);
  return (
    exists(session.path) &&
    current.status === session.status &&
    activePeriodOf(current) === activePeriodOf(session)
  );
}
