import { parseSince } from '../lib/since.js';
import type { SessionEvent } from '../sessions/event-types.js';
import { outcomeOf, type SessionOutcome } from '../sessions/outcome.js';
import { readPointer } from '../sessions/pointer.js';
import { sessionScanOf } from '../sessions/scan.js';
import { type Session, wasClosedAsIdle } from '../sessions/session.js';
import { allSessionFolders, lastChange, readSession } from '../sessions/store.js';
import { activeTime, type Tally, tallyEvents } from '../sessions/tally.js';
import { readRecord } from '../sessions/tolerant-reads.js';
import type { Store } from '../workspace/store.js';

export interface SessionRecord {
  session: Session;
  /** The present time, for the active session. */
  end?: string;
  outcome: SessionOutcome;
  lengthMs?: number;
  /** Undefined if the session has no record that would tell. */
  agentCount?: number;
  /** Those of the period alone, as is the tally. */
  events: SessionEvent[];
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
  const sessions = allSessionFolders(store.workspace).map(readSession);
  // Others may say `active` only because nobody ended them, and would look months long.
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
      .map((session) => recordOf(store, session, endOf(session), from)),
    undated: from ? sessions.filter((session) => !lastKnown(session)).length : 0,
  };
}

function recordOf(
  store: Store,
  session: Session,
  end: string | undefined,
  from: string | undefined,
): SessionRecord {
  const { events: all, damagedLines } = readRecord(store, session);
  const whole = tallyEvents(all);
  const events = from ? all.filter(({ at }) => Date.parse(at) >= Date.parse(from)) : all;
  // The event log is not committed, so a clone has none. Only a log that has the start can show that there were no
  // agents.
  const complete = all.some(({ type }) => type === 'started');
  return {
    session,
    end,
    outcome: outcomeOf(session),
    lengthMs: activeTime(session, all, endedLate(session) ? all.findLast(isWork)?.at : end),
    agentCount: complete || whole.agents.size > 0 ? whole.agents.size : undefined,
    events,
    tally: events.length === all.length ? whole : tallyEvents(events),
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
