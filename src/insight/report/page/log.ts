import type { Session, SessionEvent } from './data.js';
import { h, paged } from './dom.js';
import { asDay, asMoment, asSeconds } from './format.js';
import { glyph } from './lanes.js';

export function log(session: Session, events: SessionEvent[]): HTMLElement {
  const row = (event: SessionEvent, index: number): HTMLElement => {
    // The header gives the day on which the session began.
    const before = events[index - 1]?.at ?? (spansDays(events) ? undefined : session.start);
    const isNewDay = before === undefined || asDay(before) !== asDay(event.at);
    return h('li', {}, isNewDay && h('p.day', {}, asDay(event.at)), eventRow(session, event));
  };
  return h(
    'div.log',
    { tabindex: 0, role: 'region', 'aria-label': 'Events' },
    events.length > 0 ? paged('ol', events, row) : h('p.empty', {}, 'No event matches.'),
  );
}

function spansDays(events: SessionEvent[]): boolean {
  return asDay(events[0]?.at ?? 0) !== asDay(events.at(-1)?.at ?? 0);
}

function eventRow(session: Session, { at, kind, type, lane, subject, reason }: SessionEvent): HTMLElement {
  return h(
    'div.event',
    {},
    h('time.quiet', { title: asMoment(at) }, asSeconds(at)),
    h('span.type', {}, glyph(kind), type),
    h('span.who', {}, session.lanes[lane]?.name),
    h('span.subject', {}, subject, reason && h('span.reason', {}, reason)),
  );
}
