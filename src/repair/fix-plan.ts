import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { commandWord } from '../lib/text.js';
import { withOtherBranches } from '../sessions/other-branches.js';
import { readPointer } from '../sessions/pointer.js';
import { damagedError } from '../sessions/refusals.js';
import { preferredSession, problemsOf, type SessionScan } from '../sessions/scan.js';
import { mustNotBeRewritten, type Session, saysActive } from '../sessions/session.js';
import { lastChange } from '../sessions/store.js';
import { matchId } from '../workspace/session-id.js';
import type { Workspace } from '../workspace/workspace.js';
import { unendedSessions } from './endings.js';

export interface Repair {
  action: 'keep' | 'end' | 'rewrite-metadata' | 'write-metadata' | 'accept-status';
  session: string;
  description: string;
}

export interface FixPlan {
  /** The session that is active afterwards, if any is. */
  kept?: Session;
  ending: Session[];
  /** No longer active, and still without a backup and a log entry. */
  unended: Session[];
  needingMetadata: Session[];
  /** All of it, as people are shown it. Empty when there is nothing to do. */
  repairs: Repair[];
}

/** The sessions that may be active and that a repair can rewrite. */
export function sessionsMarkedActive({ sessions }: SessionScan): Session[] {
  return sessions.filter((session) => saysActive(session) && !mustNotBeRewritten(session));
}

export function suggestKept(workspace: Workspace, markedActive: Session[]): Session | undefined {
  return preferredSession(markedActive, readPointer(workspace), lastChange);
}

export function sessionToKeep(guard: Guard, scan: SessionScan, wanted: string): Session {
  const session = matchId(scan.sessions, wanted);
  if (mustNotBeRewritten(session)) throw damagedError(guard.actor, session);
  if (saysActive(session)) return session;
  const reopen = `Repair without --keep, then reopen it with: session-guard resume ${commandWord(session.id)}`;
  throw new GuardError('usage', `${session.id} is not active, so it cannot be kept active.`, {
    hints: guard.actor.kind === 'agent' ? [] : [reopen],
  });
}

/** Whether it is not active, and has missing or broken metadata that a repair can write. */
export function needsMetadata(session: Session): boolean {
  const { defect } = session;
  return defect !== undefined && !defect.heldIn && !saysActive(session) && !mustNotBeRewritten(session);
}

export function planFix({ workspace }: Guard, scan: SessionScan, kept: Session | undefined): FixPlan {
  const ending = sessionsMarkedActive(scan).filter(({ id }) => id !== kept?.id);
  const unended = unendedSessions(workspace, scan);
  const isUnended = (id: string): boolean => unended.some((session) => session.id === id);
  const others = scan.sessions.filter(({ id }) => !isUnended(id));
  const needingMetadata = withOtherBranches(workspace, others).filter(needsMetadata);
  const changed = problemsOf(scan, readPointer(workspace)).find(({ code }) => code === 'status-changed');
  const repairs: Repair[] = [];
  const add = (action: Repair['action'], session: string, description: string): void => {
    repairs.push({ action, session, description });
  };
  if (kept && ending.length > 0) add('keep', kept.id, `Keep ${kept.id} active`);
  for (const { id } of [...unended.filter(({ defect }) => defect), ...ending])
    add('end', id, `End ${id}, with a backup and a log entry`);
  for (const { id, defect } of [...(kept?.defect ? [kept] : []), ...needingMetadata]) {
    const status = id === kept?.id ? 'active' : 'closed';
    if (defect?.kind === 'missing') add('write-metadata', id, `Write metadata for ${id}, as closed`);
    else
      add('rewrite-metadata', id, `Rewrite the broken metadata of ${id}, as ${status}, keeping the original`);
  }
  for (const id of changed?.sessions ?? []) {
    if (unended.some((session) => session.id === id && session.defect)) continue;
    const also = isUnended(id) ? ', and give it a backup and a log entry' : '';
    add('accept-status', id, `Accept that ${id} is no longer active${also}`);
  }
  return { kept, ending, unended, needingMetadata, repairs };
}
