import { h } from './dom.js';
import { asClock, asDate, asFullDate, asSeconds, percent } from './format.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MAX_TICKS = 7;
const STEPS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 15, 30, 60, 120, 360, 720].map((minutes) => minutes * MINUTE),
  ...[1, 2, 7, 14].map((days) => days * DAY),
];

export interface Scale {
  from: number;
  span: number;
  at(time: number): number;
}

/** Maps moments onto 0 to 1, so that all of `times` fit. */
export function scaleOver(times: number[]): Scale {
  const from = times.reduce((least, time) => Math.min(least, time), Infinity);
  const span = times.reduce((most, time) => Math.max(most, time - from), 1000);
  return { from, span, at: (time) => (time - from) / span };
}

/** Labels at round moments of the reader's own time zone. */
export function axis({ from, span, at }: Scale): HTMLElement {
  const step = STEPS.find((size) => span / size <= MAX_TICKS) ?? Math.ceil(span / MAX_TICKS / DAY) * DAY;
  const offsetAt = (time: number): number => new Date(time).getTimezoneOffset() * MINUTE;
  const labels: HTMLElement[] = [];
  let firstDate: number | undefined;
  for (let local = Math.ceil((from - offsetAt(from)) / step) * step; ; local += step) {
    const time = local + offsetAt(local);
    if (time > from + span) break;
    const byDay = span > 300 * DAY ? asFullDate : asDate;
    const format = local % DAY === 0 ? byDay : step < MINUTE ? asSeconds : asClock;
    if (format === byDay) firstDate ??= labels.length;
    const left = percent(at(time));
    // Shifted by as much of its own width as it is along the axis, so that none sticks out at the ends.
    const style = { left, translate: at(time) < 0.06 || at(time) > 0.94 ? `-${left}` : '-50%' };
    labels.push(h('span', { style }, format(time)));
  }
  // A narrow screen drops every other label, and must keep the date.
  for (const [index, label] of labels.entries())
    label.classList.toggle('minor', (index - (firstDate ?? 0)) % 2 !== 0);
  return h('div.axis', { 'aria-hidden': true }, labels);
}
