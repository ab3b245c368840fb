import { shortName } from '../../../agents/identity.js';
import type { Spread, Stats } from '../../../insight/figures.js';
import { oneLine, plural } from '../../../lib/text.js';
import { formatDuration } from '../../../lib/time.js';
import { OUTCOME_WORDS, type SessionOutcome } from '../../../sessions/outcome.js';
import type { Paint } from '../terminal.js';
import { block, localTime, table } from './layout.js';

const MAX_SHOWN = 5;

export function statsText(stats: Stats, paint: Paint): string {
  const period = stats.since ? ` since ${localTime(stats.since)}` : '';
  const unrecorded = stats.agentsPerSession.unknown;
  const caveats = [
    unrecorded > 0 &&
      `What the guard did is unknown for ${plural(unrecorded, 'session')}, kept by hand or cloned.`,
    stats.undated > 0 && `Left out: ${plural(stats.undated, 'session')} with no date.`,
    stats.damagedLines > 0 && `Left out: ${plural(stats.damagedLines, 'damaged line')} of the record.`,
  ];
  const parts =
    stats.sessions === 0
      ? [`There are no sessions${period || ' yet'}.`]
      : [
          block(paint, `${plural(stats.sessions, 'session')}${period}`, table(sessionRows(stats))),
          block(paint, 'The guard', table(guardRows(stats))),
          block(paint, 'Bottlenecks', table(bottleneckRows(stats))),
        ];
  return [...parts, ...caveats.filter(Boolean)].join('\n\n');
}

function sessionRows({ outcomes, lengthMs, agentsPerSession, changed }: Stats): string[][] {
  const ended = Object.entries(outcomes).flatMap(([outcome, count]) =>
    count > 0 ? `${count} ${OUTCOME_WORDS[outcome as SessionOutcome]}` : [],
  );
  const time = (ms: number | null): string => formatDuration(ms ?? 0);
  const { median, most, total } = lengthMs;
  return [
    ['How they ended', ended.join(', ')],
    ['Length', ifKnown(lengthMs, `median ${time(median)}, longest ${time(most)}, total ${time(total)}`)],
    [
      'Agents per session',
      ifKnown(agentsPerSession, `median ${agentsPerSession.median}, most ${agentsPerSession.most}`),
    ],
    ['Lines changed', changed ? changedText(changed) : 'unknown'],
  ];
}

function changedText({ files, added, removed, uncountedFiles }: NonNullable<Stats['changed']>): string {
  const uncounted = uncountedFiles > 0 ? `, ${uncountedFiles} of them not counted` : '';
  return files > 0 ? `+${added} -${removed} in ${plural(files, 'file')}${uncounted}` : 'none';
}

function ifKnown({ known, unknown }: Spread, text: string): string {
  if (known === 0) return 'unknown';
  return unknown === 0 ? text : `${text} (unknown for ${unknown})`;
}

function guardRows(stats: Stats): string[][] {
  return [
    ['Duplicates prevented', String(stats.duplicatesPrevented)],
    ['Writes redirected', String(stats.writesRedirected)],
    ['Refusals', String(stats.refusals)],
    ['Overrides', String(stats.overrides)],
  ];
}

function bottleneckRows({ lockWaits, contestedFiles, refusedAgents }: Stats): string[][] {
  const { count, totalMs, longestMs } = lockWaits;
  const files = contestedFiles.map(({ path, count }) => `${oneLine(path, 50)} (${count})`);
  const agents = refusedAgents.map(({ agent, count }) => `${oneLine(shortName(agent), 50)} (${count})`);
  const under = (title: string, lines: string[]): string[][] =>
    (lines.length > 0 ? lines.slice(0, MAX_SHOWN) : ['none']).map((line, at) => [at ? '' : title, line]);
  return [
    ['Lock waits', count === 0 ? 'none' : `${count}, longest ${longestMs} ms, total ${totalMs} ms`],
    ...under('Most contested files', files),
    ...under('Most refused agents', agents),
  ];
}
