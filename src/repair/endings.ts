// The sessions that a repair ends: duplicates, and those that stopped being active without a closeout.

import type { Guard } from '../agents/guard.js';
import { ignoringErrors } from '../lib/errors.js';
import { markdownText } from '../lib/text.js';
import { type Ended, endSession, ifStillUnfinished } from '../lifecycle/ending.js';
import { readEvents } from '../sessions/events.js';
import { withOtherBranches } from '../sessions/other-branches.js';
import { consentVoidError } from '../sessions/refusals.js';
import type { SessionScan } from '../sessions/scan.js';
import {
  isFinished,
  isSameActivePeriod,
  mustNotBeRewritten,
  type Session,
  saysActive,
} from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import type { Workspace } from '../workspace/workspace.js';

/**
 * Sessions that stopped being active on this machine without a closeout, and so have no backup or log entry. The
 * last active one comes first, since ending any session clears the record of which was last active.
 */
export function unendedSessions(workspace: Workspace, scan: SessionScan): Session[] {
  const lastActiveId = scan.unsettled;
  const unended = scan.sessions.filter((session) => isUnended(session, lastActiveId));
  return withOtherBranches(workspace, unended)
    .filter(({ defect }) => !defect?.heldIn)
    .sort((a, b) => Number(b.id === lastActiveId) - Number(a.id === lastActiveId));
}

function isUnended(session: Session, lastActiveId: string | undefined): boolean {
  if (saysActive(session) || mustNotBeRewritten(session)) return false;
  if (session.defect) return session.id === lastActiveId || isOpenInEventLog(session);
  return session.id === lastActiveId && isFinished(session);
}

/** The event log is not committed, so a session that is active in another clone has none here. */
function isOpenInEventLog(session: Session): boolean {
  // An unreadable event log has a finding of its own.
  const events = ignoringErrors(() => readEvents(session).events) ?? [];
  const last = events.findLast(({ type }) => ['started', 'resumed', 'ended', 'restored'].includes(type));
  return last?.type === 'started' || last?.type === 'resumed';
}

/** Writes the missing backup, summary and log entry, unless another process has done so meanwhile. */
export async function completeEnding(guard: Guard, session: Session): Promise<void> {
  await endSession(guard, session, {
    operation: 'repair',
    reason: 'repair',
    note: 'Ended by a repair: its metadata had been deleted or changed while it was active.',
    plan({ sessions, active, unsettled }, endingSteps) {
      const current = sessions.find(({ id }) => id === session.id);
      if (!current || !isSameActivePeriod(current, session) || !isUnended(current, unsettled))
        return undefined;
      // A status that a person wrote stays as they wrote it.
      const steps = endingSteps({ reconstructed: true }).filter(
        (step) => current.defect || step.do !== 'metadata',
      );
      return { steps, active: active?.id ?? null };
    },
  });
}

/** Rereads the session that a repair keeps, and throws if it has ended since the repair was planned. */
export function requireStillActive(kept: Session): Session {
  const current = readSession(kept);
  if (!saysActive(current) || !isSameActivePeriod(current, kept)) throw consentVoidError();
  return current;
}

/** Ends `duplicate` and makes `kept` the active session. Undefined if `duplicate` has ended already. */
export function endDuplicate(
  guard: Guard,
  operation: 'repair' | 'merge',
  duplicate: Session,
  kept: Session,
): Promise<Ended | undefined> {
  const isMerge = operation === 'merge';
  const name = markdownText(kept.id);
  return endSession(guard, duplicate, {
    operation,
    reason: 'repair',
    note: isMerge ? `Merged into ${name}.` : `Ended by a repair, which kept ${name} active.`,
    plan(_scan, endingSteps) {
      requireStillActive(kept);
      const current = ifStillUnfinished(duplicate);
      if (current && mustNotBeRewritten(current)) throw consentVoidError();
      return current && { steps: endingSteps(isMerge ? { merged_into: kept.id } : {}), active: kept.id };
    },
  });
}
