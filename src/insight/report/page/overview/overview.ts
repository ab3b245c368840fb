// What is said of the whole period: its figures, its timeline and its bottlenecks.
import { report, type Session, sessions } from '../data.js';
import { byId, fill, h } from '../dom.js';
import { asDay, asMoment, counted, number, percent } from '../format.js';
import { axis, scaleOver } from '../scale.js';
import { matchingSessions } from '../search.js';
import { showDetail } from '../session/detail.js';
import { view, watch } from '../view.js';

const { workspace, generatedAt, figures } = report;

export function drawOverview(): void {
  document.title = `${workspace}: session report`;
  fill(byId('workspace'), workspace);
  fill(byId('period'), figures.since ? `${asMoment(figures.since)} to ` : 'As of ', asMoment(generatedAt));
  const shown = [
    ['Sessions', number(figures.sessions)],
    ['Median length', figures.medianLength ?? 'unknown'],
    ['Duplicates prevented', number(figures.duplicatesPrevented)],
    ['Writes redirected', number(figures.writesRedirected)],
    ['Refusals', number(figures.refusals)],
    ['Overrides', number(figures.overrides)],
  ];
  byId('figures').append(...shown.map(([name, value]) => h('div', h('dt', name), h('dd', value))));
  drawTimeline();
  drawBottlenecks();
}

/** One session is active at a time, so they share one track. A bar's height is how much happened in it. */
function drawTimeline(): void {
  const eventsIn = (session: Session): number => session.events.length + session.omittedEvents;
  const spans = sessions.flatMap((session) => {
    const { start, end } = session;
    return start ? { session, from: Date.parse(start), to: Date.parse(end ?? start) } : [];
  });
  // One session would fill the track, and tell nothing.
  if (spans.length < 2) return;
  const scale = scaleOver(spans.flatMap(({ from, to }) => [from, to]));
  const busiest = spans.reduce((most, { session }) => Math.max(most, eventsIn(session)), 1);
  const bars = spans.map(({ session, from, to }) =>
    h('div.bar', {
      title: `${session.topic}\n${asDay(from)}, ${counted(eventsIn(session), 'event')}`,
      'data-outcome': session.outcome,
      style: {
        left: percent(scale.at(from)),
        width: percent(Math.max(0, scale.at(to) - scale.at(from))),
        height: percent(0.12 + 0.88 * Math.sqrt(eventsIn(session) / busiest)),
      },
      onclick: () => showDetail(session),
    }),
  );
  const caption = h('p.eyebrow', 'Timeline ', h('span.aside', 'A taller session has more events.'));
  fill(byId('timeline'), caption, h('div.bars', bars), axis(scale));
  watch(['filter', 'state', 'session'], () => {
    const kept = new Set(matchingSessions(view));
    for (const [index, { session }] of spans.entries()) {
      bars[index]?.classList.toggle('faded', !kept.has(session));
      bars[index]?.classList.toggle('selected', session.id === view.session);
    }
  });
}

function drawBottlenecks(): void {
  const { count, longestMs, totalMs } = figures.lockWaits;
  const ranking = (entries: { path?: string; agent?: string; count: number }[]): HTMLElement[] =>
    entries.slice(0, 5).map(({ path, agent, count }) => {
      const meter = h('i.meter', { style: { width: percent(count / (entries[0]?.count ?? count)) } });
      return h('p.rank', h('code', path ?? agent), h('b', number(count)), meter);
    });
  const part = (title: string, lines: HTMLElement[]): HTMLElement =>
    h('div', h('h2', title), lines.length > 0 ? lines : h('p.empty', 'None.'));
  const waits = `${counted(count, 'wait')}: the longest ${number(longestMs)} ms, ${number(totalMs)} ms in all.`;
  fill(
    byId('bottlenecks'),
    part('Most contested files', ranking(figures.contestedFiles)),
    part('Most refused agents', ranking(figures.refusedAgents)),
    part('Lock waits', count > 0 ? [h('p', waits)] : []),
  );
}
