import { parseSince } from '../lib/time.js';
import type { SessionEvent } from '../sessions/event-types.js';
import { withOtherBranches } from '../sessions/other-branches.js';
import { outcomeOf, type SessionOutcome } from '../sessions/outcome.js';
import { readPointer } from '../sessions/pointer.js';
import { sessionScanOf } from '../sessions/scan.js';
import { type Session, wasClosedAsIdle } from '../sessions/session.js';
import { allSessionFolders, lastChange, readSession } from '../sessions/store.js';
import { activeTime, addToTally, stopsOrResumes, type Tally, tallyEvents } from '../sessions/tally.js';
import { eachReadableEvent } from '../sessions/tolerant-reads.js';
import type { Store } from '../workspace/store.js';

export interface SessionRecord {
  session: Session;
  /** The present time, for the active session. */
  end?: string;
  outcome: SessionOutcome;
  /** Whether this is the session that the guard treats as active. Several can have the status `active`. */
  isInCharge: boolean;
  lengthMs?: number;
  /** Undefined if the session has no event log from which to count them. */
  agentCount?: number;
  /** Reads the events again, one at a time. They are those of the period alone, as is the tally. */
  events(): Iterable<SessionEvent>;
  tally: Tally;
  damagedLines: number;
}

export interface Period {
  since?: string;
  /** Oldest first, after those with no date. */
  records: SessionRecord[];
  /** Sessions that `since` left out because nothing tells when they ran. */
  undated: number;
}

/** Every session, archived ones too, that was active at or after `since`: a date, or a duration before now. */
export function readPeriod(store: Store, since?: string | Date): Period {
  const from = since === undefined ? undefined : parseSince(since, store.now());
  const sessions = withOtherBranches(store.workspace, allSessionFolders(store.workspace).map(readSession));
  // Only the active session runs until now. Others with that status were abandoned, and would look months long.
  const { active } = sessionScanOf(sessions, readPointer(store.workspace), lastChange);
  const now = store.now().toISOString();
  const endOf = (session: Session): string | undefined => (session === active ? now : session.endedAt);
  const lastKnown = (session: Session): string | undefined => endOf(session) ?? session.createdAt;
  const began = ({ createdAt }: Session): number => (createdAt ? Date.parse(createdAt) : 0);
  return {
    since: from,
    records: sessions
      .filter((session) => !from || (lastKnown(session) ?? '') >= from)
      .sort((a, b) => began(a) - began(b))
      .map((session) => ({
        ...recordOf(store, session, endOf(session), from),
        isInCharge: session === active,
      })),
    undated: from ? sessions.filter((session) => !lastKnown(session)).length : 0,
  };
}

function recordOf(
  store: Store,
  session: Session,
  end: string | undefined,
  from: string | undefined,
): Omit<SessionRecord, 'isInCharge'> {
  const earliest = from ? Date.parse(from) : -Infinity;
  const isInPeriod = ({ at }: SessionEvent): boolean => !from || Date.parse(at) >= earliest;
  const whole = tallyEvents();
  const tally = from ? tallyEvents() : whole;
  const breaks: SessionEvent[] = [];
  let damagedLines = 0;
  let lastWork: string | undefined;
  // The event log is not committed, so a clone has none. A count of zero agents is trusted only if the log has the
  // start.
  let hasStart = false;
  for (const event of eachReadableEvent(store, session, () => damagedLines++)) {
    addToTally(whole, event);
    if (from && isInPeriod(event)) addToTally(tally, event);
    if (stopsOrResumes(event)) breaks.push(event);
    if (isWork(event)) lastWork = event.at;
    if (event.type === 'started') hasStart = true;
  }
  return {
    session,
    end,
    outcome: outcomeOf(session),
    lengthMs: activeTime(session, breaks, endedLate(session) ? lastWork : end),
    agentCount: hasStart || whole.agents.size > 0 ? whole.agents.size : undefined,
    *events(): Generator<SessionEvent> {
      // If the event log could not be read, the first pass has warned of that already.
      if (tally.events === 0) return;
      for (const event of eachReadableEvent(store, session)) if (isInPeriod(event)) yield event;
    },
    tally,
    damagedLines,
  };
}

/** An idle closure or a repair comes long after the work, and would make a short session look days long. */
function endedLate(session: Session): boolean {
  return wasClosedAsIdle(session) || session.metadata.end_reason === 'repair';
}

function isWork({ type }: SessionEvent): boolean {
  return !/^(started|ended|lock-wait|history-.*)$/.test(type);
}
