import { addCount, type Counts } from '../lib/lists.js';
import type { SessionEvent } from './event-types.js';
import type { Session } from './session.js';

export interface AgentTally {
  id: string;
  host?: string;
  parent?: string;
  label?: string;
}

/**
 * What a session's event log adds up to. Summaries, `status`, `stats` and the report all count here.
 * It keeps no event, so its size does not follow the log's length.
 */
export interface Tally {
  /** In the order in which they first appear. People and scripts are not agents. */
  agents: Map<string, AgentTally>;
  events: number;
  /** A redirected write is one of these too. */
  writes: number;
  redirects: number;
  refusals: number;
  refusalsByAgent: Counts;
  duplicatesPrevented: number;
  overrides: number;
  lockWaits: { count: number; totalMs: number; longestMs: number };
  /** For each file, how often two agents wanted it. */
  contested: Counts;
}

/** The rules that stop a second session, or keep files out of one. */
const DUPLICATE_RULES = new Set<string | undefined>(['other-session', 'new-session', 'start']);

export function tallyEvents(events: Iterable<SessionEvent> = []): Tally {
  const tally: Tally = {
    agents: new Map(),
    events: 0,
    writes: 0,
    redirects: 0,
    refusals: 0,
    refusalsByAgent: new Map(),
    duplicatesPrevented: 0,
    overrides: 0,
    lockWaits: { count: 0, totalMs: 0, longestMs: 0 },
    contested: new Map(),
  };
  for (const event of events) addToTally(tally, event);
  return tally;
}

export function addToTally(tally: Tally, event: SessionEvent): void {
  const { type, path, reason, ms = 0 } = event;
  const agent = tallyAgent(tally.agents, event);
  tally.events++;
  if (type === 'wrote') tally.writes++;
  if (type === 'redirected') tally.redirects++;
  if (isRefusal(event)) {
    tally.refusals++;
    if (agent) addCount(tally.refusalsByAgent, agent.id);
  }
  if (type === 'approved') tally.overrides++;
  if (type === 'lock-wait') {
    const { count, totalMs, longestMs } = tally.lockWaits;
    tally.lockWaits = { count: count + 1, totalMs: totalMs + ms, longestMs: Math.max(longestMs, ms) };
  }
  if (preventedDuplicate(event)) tally.duplicatesPrevented++;
  if (path && (type === 'contested' || (type === 'refused' && reason === 'claimed')))
    addCount(tally.contested, path);
}

export function isRefusal({ type }: SessionEvent): boolean {
  return type === 'refused' || type === 'start-refused';
}

function preventedDuplicate({ type, reason }: SessionEvent): boolean {
  if (type === 'start-refused' || type === 'folded') return true;
  return (type === 'redirected' || type === 'refused') && DUPLICATE_RULES.has(reason);
}

function tallyAgent(agents: Tally['agents'], event: SessionEvent): AgentTally | undefined {
  const { agent: id, type } = event;
  // Importing an old conversation names its agent, who may never have been in this session.
  if (!id || id === 'person' || id === 'script' || type.startsWith('history-')) return undefined;
  const agent = agents.get(id) ?? { id };
  agent.host ??= event.host;
  agent.parent ??= event.parent;
  agent.label ??= event.label;
  agents.set(id, agent);
  return agent;
}

/** Whether `activeTime` looks at this event. */
export function stopsOrResumes({ type }: SessionEvent): boolean {
  return type === 'paused' || type === 'ended' || type === 'resumed';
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
