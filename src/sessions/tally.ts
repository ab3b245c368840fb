import { SESSIONS_DIR } from '../workspace/layout.js';
import type { SessionEvent } from './event-types.js';
import type { Session } from './session.js';

export interface AgentTally {
  id: string;
  host?: string;
  parent?: string;
  label?: string;
  files: Set<string>;
}

/** What a session's record adds up to. Summaries, `status`, `stats` and the report all count here. */
export interface Tally {
  /** In the order in which they first appear. People and scripts are not agents. */
  agents: Map<string, AgentTally>;
  /** A redirected write is one of these too. */
  writes: number;
  redirects: SessionEvent[];
  refusals: SessionEvent[];
  duplicatesPrevented: number;
  overrides: number;
  lockWaitsMs: number[];
  /** One entry each time that two agents wanted the same file. */
  contested: string[];
}

/** The rules that stop a second session, or keep files out of one. */
const DUPLICATE_RULES = new Set<string | undefined>(['other-session', 'new-session', 'start']);

export function tallyEvents(events: SessionEvent[]): Tally {
  const tally: Tally = {
    agents: new Map(),
    writes: 0,
    redirects: [],
    refusals: [],
    duplicatesPrevented: 0,
    overrides: 0,
    lockWaitsMs: [],
    contested: [],
  };
  for (const event of events) {
    const { type, path, reason } = event;
    const agent = tallyAgent(tally.agents, event);
    if (type === 'wrote') {
      tally.writes++;
      if (path) agent?.files.add(path);
    }
    if (type === 'redirected') tally.redirects.push(event);
    if (type === 'refused' || type === 'start-refused') {
      tally.refusals.push(event);
    }
    if (type === 'approved') tally.overrides++;
    if (type === 'lock-wait') tally.lockWaitsMs.push(event.ms ?? 0);
    if (preventedDuplicate(event)) tally.duplicatesPrevented++;
    if (path && (type === 'contested' || (type === 'refused' && reason === 'claimed')))
      tally.contested.push(path);
  }
  return tally;
}

function preventedDuplicate({ type, reason }: SessionEvent): boolean {
  if (type === 'start-refused' || type === 'folded') return true;
  return (type === 'redirected' || type === 'refused') && DUPLICATE_RULES.has(reason);
}

function tallyAgent(agents: Tally['agents'], event: SessionEvent): AgentTally | undefined {
  const { agent: id, type } = event;
  // Importing an old conversation names its agent, who may never have been in this session.
  if (!id || id === 'person' || id === 'script' || type.startsWith('history-')) return undefined;
  const agent = agents.get(id) ?? { id, files: new Set<string>() };
  agent.host ??= event.host;
  agent.parent ??= event.parent;
  agent.label ??= event.label;
  agents.set(id, agent);
  return agent;
}

const TEXT_FIELDS = ['agent', 'host', 'parent', 'label', 'path', 'from', 'session', 'reason'] as const;

/** The record is a file that anyone can edit, so a line may be JSON and still hold the wrong kinds of value. */
export function isSoundEvent(event: SessionEvent): boolean {
  return (
    !Number.isNaN(Date.parse(event.at)) &&
    typeof (event.ms ?? 0) === 'number' &&
    TEXT_FIELDS.every((field) => typeof (event[field] ?? '') === 'string')
  );
}

/** How long a session was active: the time from a pause or an ending to a resume does not count. */
export function activeTime(session: Session, events: SessionEvent[], until?: string): number | undefined {
  let length = Date.parse(until ?? '') - Date.parse(session.createdAt ?? '');
  let endedAt: number | undefined;
  let paused = false;
  for (const { type, at } of events) {
    if (type === 'paused' || (type === 'ended' && !paused)) endedAt = Date.parse(at);
    if (type === 'paused' || type === 'resumed') paused = type === 'paused';
    if (type !== 'resumed' || endedAt === undefined) continue;
    length -= Date.parse(at) - endedAt;
    endedAt = undefined;
  }
  if (paused && endedAt !== undefined) length -= Math.max(0, Date.parse(until ?? '') - endedAt);
  // Sessions kept by hand mix time zones, and some end before they begin.
  return length >= 0 ? length : undefined;
}

/** Each distinct value with its count, most frequent first, and in order of appearance among equals. */
export function ranked(values: Iterable<string>): [value: string, count: number][] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** The paths that an event names. Where a file landed in the session itself, it reads from the session's folder. */
export function subjectOf({ from, path }: SessionEvent, sessionId: string): string {
  const own = `${SESSIONS_DIR}/${sessionId}/`;
  const short = (file: string): string => (file.startsWith(own) ? file.slice(own.length) || file : file);
  return [from, path].flatMap((file) => (file ? short(file) : [])).join(' → ');
}
