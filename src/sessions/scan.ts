import { METADATA_FILE } from '../workspace/layout.js';
import { type Session, whyUnknown } from './session.js';

/**
 * Every session outside the archive. If several say that they are active, `active` is the one that the guard uses,
 * which messages call "in charge": the one that the pointer names, or else the one last used.
 */
export interface SessionScan {
  sessions: Session[];
  active?: Session;
  /** Others that say `active` too. They are reported, and never rewritten unasked. */
  rivals: Session[];
  /** Sessions whose metadata cannot be read and may say `active`. The first is the likeliest to be in use. */
  damaged: Session[];
  /** The id of a session that stopped being active without the guard, until a person accepts or undoes that. */
  unsettled?: string;
}

export interface Problem {
  code: string;
  message: string;
  /** The ids of the sessions that it concerns. */
  sessions: string[];
}

export function sessionScanOf(
  sessions: Session[],
  pointer: string | undefined,
  lastUsed: (session: Session) => number,
  lastActiveId = pointer,
): SessionScan {
  const sayingActive = sessions.filter(({ status }) => status === 'active');
  const active = preferredSession(sayingActive, pointer, lastUsed);
  const damaged = sessions.filter(({ defect }) => defect?.mayBeActive);
  const likeliest = preferredSession(damaged, pointer, lastUsed);
  const isSettled = !lastActiveId || [...sayingActive, ...damaged].some(({ id }) => id === lastActiveId);
  return {
    sessions,
    active,
    unsettled: isSettled ? undefined : lastActiveId,
    rivals: sayingActive.filter((session) => session !== active),
    damaged: damaged.sort((a, b) => Number(b === likeliest) - Number(a === likeliest)),
  };
}

/** The session that keeps another from starting. Damaged metadata counts as active until it is repaired. */
export function countsAsActive(scan: Pick<SessionScan, 'active' | 'damaged'>): Session | undefined {
  return scan.active ?? scan.damaged[0];
}

/** Of several sessions that may be active, the one that the pointer names, or else the one last used. */
export function preferredSession(
  sessions: Session[],
  pointer: string | undefined,
  lastUsed: (session: Session) => number,
): Session | undefined {
  const named = sessions.find(({ id }) => id === pointer);
  if (named || sessions.length < 2) return named ?? sessions[0];
  const timed = sessions.map((session) => ({ session, time: lastUsed(session) }));
  return timed.sort((a, b) => b.time - a.time || (a.session.id < b.session.id ? 1 : -1))[0]?.session;
}

/** Whatever breaks the rule of one active session. Pass the pointer as `pointed` only if it is known to be current. */
export function problemsOf(scan: SessionScan, pointed: string | undefined): Problem[] {
  const { sessions, active, rivals, unsettled } = scan;
  const pointer = pointed === undefined ? undefined : (unsettled ?? pointed);
  const problems: Problem[] = [];
  if (active && rivals.length > 0) {
    const ids = [active, ...rivals].map(({ id }) => id);
    const message = `${ids.length} sessions say they are active; ${active.id} is in charge.`;
    problems.push({ code: 'several-active', message, sessions: ids });
  }
  for (const session of sessions) {
    const { id, defect, status } = session;
    if (defect && defect.kind !== 'missing') {
      const message = `${id}/${METADATA_FILE} ${whyUnknown(session)}`;
      problems.push({ code: `${defect.kind}-metadata`, message, sessions: [id] });
    } else if (id === pointer && status !== 'active') {
      const message = `The status of ${id} was changed from active to ${status} outside session-guard, so it has no backup or log entry.`;
      problems.push({ code: 'status-changed', message, sessions: [id] });
    }
  }
  if (pointer && !active && !sessions.some(({ id }) => id === pointer)) {
    const message = `The active session ${pointer} was removed or moved outside session-guard.`;
    problems.push({ code: 'session-removed', message, sessions: [pointer] });
  }
  return problems;
}
