import { type Counts, ranked } from '../lib/lists.js';
import { OUTCOME_WORDS, type SessionOutcome } from '../sessions/outcome.js';
import type { Tally } from '../sessions/tally.js';
import type { Period } from './period.js';

const MAX_RANKED = 10;

/** Statistics over the sessions for which a value is known. If there are none, they are null rather than zero. */
export interface Spread {
  known: number;
  unknown: number;
  median: number | null;
  most: number | null;
  total: number | null;
}

export interface SessionFigures {
  id: string;
  topic: string;
  outcome: SessionOutcome;
  createdAt: string | null;
  lengthMs: number | null;
  agents: number | null;
}

export interface Stats {
  since: string | null;
  sessions: number;
  /** Left out by `since`, because nothing tells when they ran. */
  undated: number;
  outcomes: Record<SessionOutcome, number>;
  lengthMs: Spread;
  agentsPerSession: Spread;
  /** The net effect of all recorded changes, counted as `diff` counts. Null if the record cannot be read. */
  changed: { files: number; added: number; removed: number; uncountedFiles: number } | null;
  duplicatesPrevented: number;
  writes: number;
  writesRedirected: number;
  refusals: number;
  overrides: number;
  lockWaits: { count: number; totalMs: number; longestMs: number };
  contestedFiles: { path: string; count: number }[];
  refusedAgents: { agent: string; count: number }[];
  damagedLines: number;
  /** Oldest first. */
  perSession: SessionFigures[];
}

export function statsOf({ since, records, undated }: Period): Omit<Stats, 'changed'> {
  const tallies = records.map(({ tally }) => tally);
  const total = (figure: (tally: Tally) => number): number => sum(tallies.map(figure));
  const top = (counts: (tally: Tally) => Counts): [string, number][] =>
    ranked(tallies.flatMap((tally) => [...counts(tally)])).slice(0, MAX_RANKED);
  const outcomes = Object.keys(OUTCOME_WORDS).map((name) => [
    name,
    records.filter(({ outcome }) => outcome === name).length,
  ]);
  return {
    since: since ?? null,
    sessions: records.length,
    undated,
    outcomes: Object.fromEntries(outcomes),
    lengthMs: spreadOf(records.map(({ lengthMs }) => lengthMs)),
    agentsPerSession: spreadOf(records.map(({ agentCount }) => agentCount)),
    duplicatesPrevented: total(({ duplicatesPrevented }) => duplicatesPrevented),
    writes: total(({ writes }) => writes),
    writesRedirected: total(({ redirects }) => redirects),
    refusals: total(({ refusals }) => refusals),
    overrides: total(({ overrides }) => overrides),
    lockWaits: {
      count: total(({ lockWaits }) => lockWaits.count),
      totalMs: total(({ lockWaits }) => lockWaits.totalMs),
      longestMs: tallies.reduce((longest, { lockWaits }) => Math.max(longest, lockWaits.longestMs), 0),
    },
    contestedFiles: top(({ contested }) => contested).map(([path, count]) => ({ path, count })),
    refusedAgents: top(({ refusalsByAgent }) => refusalsByAgent).map(([agent, count]) => ({ agent, count })),
    damagedLines: sum(records.map(({ damagedLines }) => damagedLines)),
    perSession: records.map(({ session, outcome, lengthMs, agentCount }) => ({
      id: session.id,
      topic: session.topic,
      outcome,
      createdAt: session.createdAt ?? null,
      lengthMs: lengthMs ?? null,
      agents: agentCount ?? null,
    })),
  };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function spreadOf(values: (number | undefined)[]): Spread {
  const known = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  const counts = { known: known.length, unknown: values.length - known.length };
  if (known.length === 0) return { ...counts, median: null, most: null, total: null };
  const middle = known.slice((known.length - 1) >> 1, (known.length >> 1) + 1);
  return { ...counts, median: sum(middle) / middle.length, most: known.at(-1) ?? null, total: sum(known) };
}
