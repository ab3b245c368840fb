import { type Session, sessions } from '../data.js';
import { byId, fill, h } from '../dom.js';
import { asDay, counted, percent } from '../format.js';
import { matchingSessions } from '../search.js';
import { reveal, view, watch } from '../view.js';
import { showDetail } from './detail.js';
import { axis, scaleOver } from './scale.js';

/** One session is active at a time, so they share one track. A bar's height is how much happened in it. */
export function drawTimeline(): void {
  const spans = sessions.flatMap((session) => {
    const { start, end } = session;
    return start ? { session, from: Date.parse(start), to: Date.parse(end ?? start) } : [];
  });
  // One session would fill the track, and tell nothing.
  if (spans.length < 2) return;
  const scale = scaleOver(spans.flatMap(({ from, to }) => [from, to]));
  const busiest = spans.reduce((most, { session }) => Math.max(most, eventCount(session)), 1);
  const bars = spans.map(({ session, from, to }) => {
    const bar = h('div.bar', {
      title: `${session.topic}\n${asDay(from)}, ${counted(eventCount(session), 'event')}`,
      'data-outcome': session.outcome,
      style: {
        left: percent(scale.at(from)),
        width: percent(Math.max(0, scale.at(to) - scale.at(from))),
        height: percent(0.12 + 0.88 * Math.sqrt(eventCount(session) / busiest)),
      },
      onclick: () => {
        reveal(session);
        showDetail();
      },
    });
    return { session, bar };
  });
  const caption = h('p.eyebrow', {}, 'Timeline ', h('span.aside', {}, 'A taller session has more events.'));
  fill(
    byId('timeline'),
    caption,
    h(
      'div.bars',
      {},
      bars.map(({ bar }) => bar),
    ),
    axis(scale),
  );
  watch(['filter', 'state', 'session'], () => {
    const kept = new Set(matchingSessions(view));
    for (const { session, bar } of bars) {
      bar.classList.toggle('faded', !kept.has(session));
      bar.classList.toggle('selected', session.id === view.session);
    }
  });
}

function eventCount(session: Session): number {
  return session.events.length + session.omittedEvents;
}
