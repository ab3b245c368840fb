import type { PageData } from '../../page-data.js';
import { byId, fill, h } from '../dom.js';
import { asMoment, counted, number, percent } from '../format.js';

/** What is said of the whole period. None of it depends on the view. */
export function drawOverview(report: PageData): void {
  const { workspace, generatedAt, figures } = report;
  document.title = `${workspace}: session report`;
  fill(byId('workspace'), workspace);
  fill(byId('period'), figures.since ? `${asMoment(figures.since)} to ` : 'As of ', asMoment(generatedAt));
  drawFigures(report);
  drawBottlenecks(report);
}

function drawFigures({ figures }: PageData): void {
  const shown = [
    ['Sessions', number(figures.sessions)],
    ['Median length', figures.medianLength ?? 'unknown'],
    ['Duplicates prevented', number(figures.duplicatesPrevented)],
    ['Writes redirected', number(figures.writesRedirected)],
    ['Refusals', number(figures.refusals)],
    ['Overrides', number(figures.overrides)],
  ];
  fill(
    byId('figures'),
    shown.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );
}

function drawBottlenecks({ figures }: PageData): void {
  const { count, longestMs, totalMs } = figures.lockWaits;
  const ranking = (entries: { path?: string; agent?: string; count: number }[]): HTMLElement[] =>
    entries.slice(0, 5).map(({ path, agent, count }) => {
      const meter = h('i.meter', { style: { width: percent(count / (entries[0]?.count ?? count)) } });
      return h('p.rank', {}, h('code', {}, path ?? agent), h('b', {}, number(count)), meter);
    });
  const waits = `${counted(count, 'wait')}: the longest ${number(longestMs)} ms, ${number(totalMs)} ms in all.`;
  const parts: [string, HTMLElement[]][] = [
    ['Most contested files', ranking(figures.contestedFiles)],
    ['Most refused agents', ranking(figures.refusedAgents)],
    ['Lock waits', count > 0 ? [h('p', {}, waits)] : []],
  ];
  const part = ([title, lines]: [string, HTMLElement[]]): HTMLElement =>
    h('div', {}, h('h2', {}, title), lines.length > 0 ? lines : h('p.empty', {}, 'None.'));
  fill(byId('bottlenecks'), parts.map(part));
}
