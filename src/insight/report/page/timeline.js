import { asClock, asDate, asDay, asFullDate, asSeconds, counted, h, percent } from './dom.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MOST_TICKS = 7;
const STEPS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 15, 30, 60, 120, 360, 720].map((minutes) => minutes * MINUTE),
  ...[1, 2, 7, 14].map((days) => days * DAY),
];

/** Maps moments onto 0 to 1, so that all of `times` fit. */
export function scaleOver(times) {
  const from = times.reduce((least, time) => Math.min(least, time), Infinity);
  const span = times.reduce((most, time) => Math.max(most, time - from), 1000);
  return { from, span, at: (time) => (time - from) / span };
}

/** Labels at round moments of the reader's own time zone. */
export function axis({ from, span, at }) {
  const step = STEPS.find((size) => span / size <= MOST_TICKS) ?? Math.ceil(span / MOST_TICKS / DAY) * DAY;
  const offsetAt = (time) => new Date(time).getTimezoneOffset() * MINUTE;
  const labels = [];
  for (let local = Math.ceil((from - offsetAt(from)) / step) * step; ; local += step) {
    const time = local + offsetAt(local);
    if (time > from + span) break;
    const byDay = span > 300 * DAY ? asFullDate : asDate;
    const format = local % DAY === 0 ? byDay : step < MINUTE ? asSeconds : asClock;
    const left = percent(at(time));
    // Shifted by as much of its own width as it is along the axis, so that none sticks out at the ends.
    const style = { left, translate: at(time) < 0.06 || at(time) > 0.94 ? `-${left}` : '-50%' };
    labels.push(h('span', { style }, format(time)));
  }
  return h('div.axis', { 'aria-hidden': true }, labels);
}

/** One session is active at a time, so they share one track. A bar's height is how much happened in it. */
export function drawTimeline(sessions, onSelect) {
  const dated = sessions.filter(({ start }) => start);
  const spanOf = ({ start, end }) => [Date.parse(start), Date.parse(end ?? start)];
  const scale = scaleOver(dated.flatMap(spanOf));
  const busiest = dated.reduce((most, { events }) => Math.max(most, events.length), 1);
  const bars = new Map();
  for (const session of dated) {
    const [left, right] = spanOf(session).map(scale.at);
    const height = percent(0.12 + 0.88 * Math.sqrt(session.events.length / busiest));
    const bar = h('div.bar', {
      title: `${session.topic}\n${asDay(session.start)}, ${counted(session.events.length, 'event')}`,
      'data-outcome': session.outcome,
      style: { left: percent(left), width: percent(Math.max(0, right - left)), height },
      onclick: () => onSelect(session),
    });
    bars.set(session, bar);
  }
  const caption = h('p.eyebrow', {}, 'Timeline ', h('span.aside', {}, 'A taller session has more events.'));
  return { bars, parts: dated.length > 0 && [caption, h('div.bars', {}, [...bars.values()]), axis(scale)] };
}
