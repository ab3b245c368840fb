import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { filesElsewhere } from '../sessions/other-branches.js';
import type { Session } from '../sessions/session.js';
import type { EndReason } from '../sessions/transitions.js';
import { describeAbsent, waysToBringBack } from '../workspace/git/place.js';

/** Asks a person whether to go on, given a sentence that says what is missing. */
export type AbsenceApprover = (missing: string) => boolean | Promise<boolean>;

/**
 * Ending a session while git holds its files elsewhere would leave them out of the backup and the summary.
 * So a person must confirm, except for an idle closure or a repair, which only warn. Returns the files that will be left out.
 */
export async function checkAbsentFiles(
  guard: Guard,
  session: Session,
  reason: EndReason,
  approve?: AbsenceApprover,
): Promise<string[]> {
  const absent = filesElsewhere(guard.workspace, session);
  if (absent.size === 0) return [];
  const missing = describeAbsent(session.id, absent);
  if (reason === 'idle' || reason === 'repair') {
    guard.notify({ kind: 'warning', message: `${missing} Its backup will not have them.` });
  } else if (!approve || guard.actor.kind !== 'person') {
    const anyway = 'A person can end it without them, by running session-closeout on a terminal.';
    throw new GuardError('conflict', `${missing} Its backup would not have them, so nothing was ended.`, {
      hints: [...waysToBringBack(absent.values()), anyway],
      facts: { missing: [...absent].map(([path, place]) => ({ path, ...place })) },
    });
  } else if (!(await approve(missing))) {
    throw new GuardError('declined', 'Cancelled. Nothing was ended.', {
      hints: waysToBringBack(absent.values()),
    });
  }
  return [...absent.keys()];
}
