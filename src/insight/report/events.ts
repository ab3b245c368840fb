import type { SessionEvent } from '../../sessions/event-types.js';
import type { SessionRecord } from '../period.js';

/** Over all sessions. More would take memory without limit here, and make the page slow to open. */
const MOST_EVENTS = 100_000;

/** The most events that one session may have on the page. Short sessions stay whole, and the long ones share the rest. */
export function eventsAllowedEach(counts: number[], total = MOST_EVENTS): number {
  let left = total;
  for (const [index, count] of counts.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (counts.length - index));
    if (count > share) return share;
    left -= count;
  }
  return total;
}

export function omittedEvents({ tally }: SessionRecord, allowed: number): number {
  return Math.max(0, tally.events - allowed);
}

/** The events for the page. Past the allowance, the oldest plain writes are left out, and then the oldest others. */
export function* eventsToShow(record: SessionRecord, allowed: number): Generator<SessionEvent> {
  const omitted = omittedEvents(record, allowed);
  const writes = Math.min(omitted, record.tally.writes);
  const toOmit = { writes, others: omitted - writes };
  for (const event of record.events()) {
    if (toOmit[event.type === 'wrote' ? 'writes' : 'others']-- > 0) continue;
    if (!event.type.startsWith('history-')) yield event;
  }
}
