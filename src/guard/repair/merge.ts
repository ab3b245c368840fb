import { GuardError } from '../../core/errors.js';
import { damagedError } from '../../core/refusals.js';
import { claimsActive, isOutOfReach, type Session } from '../../core/session.js';
import { markdownText } from '../../core/text.js';
import { findSession } from '../../store/sessions.js';
import { requireActive, settleRoster } from '../active.js';
import { foldInto, type Move } from '../fold.js';
import type { Guard } from '../guard.js';
import { requireAdministrator } from '../permission.js';
import { endRival } from './end-rival.js';

export interface Merge {
  /** The id of the session that is now gone. */
  merged: string;
  into: Session;
  moves: Move[];
  /** The backup's manifest, if the duplicate said it was active and so was ended first. */
  backup?: string;
}

/** Folds another session into the active one, keeping both files on a clash. */
export async function merge(guard: Guard, id: string): Promise<Merge> {
  requireAdministrator(guard, 'merge sessions');
  const charge = await settleRoster(guard);
  const source = findSession(guard.workspace, id);
  const into = requireActive(guard, charge);
  if (source.path === into.path) {
    throw new GuardError('conflict', `${source.id} is the session in charge, so it cannot be merged away.`, {
      hints: ['To put another in charge first: session-guard doctor --fix --keep <id>'],
    });
  }
  if (isOutOfReach(source)) throw damagedError(guard.actor, source);
  const note = `Merged into ${markdownText(into.id)}.`;
  const ended = claimsActive(source)
    ? await endRival(guard, 'merge', { rival: source, kept: into, note, metadata: { merged_into: into.id } })
    : undefined;
  return { merged: source.id, into, moves: await foldInto(guard, source, into), backup: ended?.backup };
}
