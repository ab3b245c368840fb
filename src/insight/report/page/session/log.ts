import type { Session, SessionEvent } from '../data.js';
import { type Child, h, paged } from '../dom.js';
import { asDay, asMoment, asSeconds } from '../format.js';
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

function eventRow(session: Session, event: SessionEvent): HTMLElement {
  const { at, kind, type, lane, subject, aside, explanation } = event;
  return h(
    'div.event',
    {},
    h('time.quiet', { title: asMoment(at) }, asSeconds(at)),
    h('span.type', {}, glyph(kind), type),
    h('span.who', {}, session.lanes[lane]?.name),
    h(
      'div.what',
      {},
      h('span.subject', {}, dimmingFolder(session, subject)),
      aside && h('span.reason', {}, aside),
      explanation && h(`p.explanation.${kind}`, {}, dimmingFolder(session, explanation)),
    ),
  );
}

/** The session's own folder begins most paths. It stays, so that a path can be copied, and recedes. */
function dimmingFolder({ folder }: Session, text: string): Child {
  return text
    .split(`${folder}/`)
    .map((part, index) => [index > 0 && h('span.quiet', {}, `${folder}/`), part]);
}
