import type { Guard } from '../agents/guard.js';
import { ignoringErrors } from '../lib/errors.js';
import { commitEnding, prepareEnding } from '../lifecycle/ending.js';
import { readEvents } from '../sessions/events.js';
import { withOtherBranches } from '../sessions/other-branches.js';
import type { SessionScan } from '../sessions/scan.js';
import {
  activePeriodOf,
  isFinished,
  mustNotBeRewritten,
  type Session,
  saysActive,
} from '../sessions/session.js';
import type { Workspace } from '../workspace/workspace.js';

const NOTE = 'Ended by a repair: its metadata had been deleted or changed while it was active.';

/**
 * Sessions that stopped being active on this machine without a closeout, and so have no backup or log entry. The
 * last active one comes first, since ending any session clears the record of which was last active.
 */
export function unendedSessions(workspace: Workspace, sessionScan: SessionScan): Session[] {
  const lastActiveId = sessionScan.unsettled;
  const unended = sessionScan.sessions.filter((session) => isUnended(session, lastActiveId));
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
  const ending = await prepareEnding(guard, session, 'repair', NOTE);
  await commitEnding(guard, 'repair', ending, (sessionScan) => {
    const current = sessionScan.sessions.find(({ id }) => id === session.id);
    if (!current || activePeriodOf(current) !== activePeriodOf(session)) return undefined;
    if (!isUnended(current, sessionScan.unsettled)) return undefined;
    // A status that a person wrote stays as they wrote it.
    const steps = current.defect
      ? ending.steps({ reconstructed: true })
      : ending.steps().filter((step) => step.do !== 'metadata');
    return { result: true, steps, active: sessionScan.active?.id ?? null };
  });
}
