import path from 'node:path';
import { shortName } from '../../agents/identity.js';
import { firstTasks } from '../../continuity/first-tasks.js';
import { asString } from '../../lib/json.js';
import { maskSecrets } from '../../lib/secrets.js';
import { printable } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import { OUTCOME_WORDS } from '../../sessions/outcome.js';
import { listArtifacts } from '../../sessions/store.js';
import { subjectOf } from '../../sessions/tally.js';
import { orWarn, readDocument } from '../../sessions/tolerant-reads.js';
import { SUMMARY_FILE } from '../../workspace/layout.js';
import type { Store } from '../../workspace/store.js';
import { type Stats, statsOf } from '../figures.js';
import type { Period, SessionRecord } from '../period.js';
import { conversationsOf, type PageConversation } from './conversations.js';
import { eventsAllowedEach, eventsToShow, omittedEvents } from './events.js';
import { maskedExcerpt } from './excerpt.js';

const MOST_ARTIFACTS = 1000;
const MOST_CHARACTERS = { topic: 300, text: 50_000 };

/** A row and not an object, because there may be hundreds of thousands. `lane` is -1 for no agent. */
type PageEvent = [at: number, type: string, lane: number, subject: string, reason: string];

interface PageSession {
  id: string;
  topic: string;
  outcome: string;
  /** The outcome in words or, where that is unknown, the status. */
  state: string;
  archived: boolean;
  start?: string;
  end?: string;
  length?: string;
  previous?: string;
  next?: string;
  handoff?: string;
  agentCount?: number;
  lanes: { name: string; about: string }[];
  events: PageEvent[];
  /** How many of its older events the page has no room for. */
  omittedEvents: number;
  summary: string;
  artifacts: string[];
  artifactCount: number;
  conversations?: PageConversation[];
}

/** All that the page's script is given. */
export interface PageData {
  workspace: string;
  generatedAt: string;
  figures: Omit<Stats, 'perSession'> & { medianLength?: string };
  /** Oldest first. */
  sessions: PageSession[];
}

export function pageData(store: Store, period: Period, withConversations: boolean): PageData {
  const { perSession: _, ...figures } = statsOf(period);
  const allowed = eventsAllowedEach(period.records.map(({ tally }) => tally.events));
  return {
    workspace: path.basename(store.workspace.root),
    generatedAt: store.now().toISOString(),
    figures: {
      ...figures,
      medianLength: spell(figures.lengthMs.median ?? undefined),
      refusedAgents: figures.refusedAgents.map(({ agent, count }) => ({ agent: shortName(agent), count })),
    },
    sessions: period.records.map((record) => ({
      ...pageSession(store, record, allowed, withConversations),
      conversations: withConversations ? conversationsOf(store, record.session) : undefined,
    })),
  };
}

/** Every string leaves through here, so that no field can be forgotten by the masking. */
export function serialise(data: PageData): string {
  const cleaned = new Map<string, string>();
  const json = JSON.stringify(data, (_key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (!cleaned.has(value)) cleaned.set(value, printable(maskSecrets(value).replaceAll('\r\n', '\n')));
    return cleaned.get(value);
  });
  // With no `<`, nothing in it can end the script element that holds it, or open a comment there.
  return json.replaceAll('<', '\\u003c');
}

function pageSession(
  store: Store,
  record: SessionRecord,
  eventsAllowed: number,
  withTasks: boolean,
): PageSession {
  const { session, outcome, lengthMs, agentCount, tally } = record;
  const laneOf = new Map([...tally.agents.keys()].map((id, lane) => [id, lane]));
  const artifacts = orWarn(store, session, () => listArtifacts(session)) ?? [];
  // A task is a conversation's words, which the page holds only if it was asked to.
  const taskOf = withTasks ? firstTasks(store, session) : undefined;
  const summary = readDocument(store, session, SUMMARY_FILE) ?? '';
  return {
    id: session.id,
    topic: maskedExcerpt(session.topic, MOST_CHARACTERS.topic),
    outcome,
    state: outcome === 'unknown' ? session.status : OUTCOME_WORDS[outcome],
    archived: session.archived,
    start: session.createdAt,
    end: record.end,
    length: spell(lengthMs),
    previous: asString(session.metadata.previous_session),
    next: asString(session.metadata.next_session),
    handoff: asString(session.metadata.handoff),
    agentCount,
    lanes: [...tally.agents.values()].map(({ id, host, label, parent }) => ({
      name: shortName(id),
      about: [label ?? host, parent && `under ${shortName(parent)}`, taskOf?.(id)].filter(Boolean).join(', '),
    })),
    events: Array.from(eventsToShow(record, eventsAllowed), (event) =>
      pageEvent(event, session.id, laneOf.get(event.agent ?? '') ?? -1),
    ).sort(([a], [b]) => a - b),
    omittedEvents: omittedEvents(record, eventsAllowed),
    summary: maskedExcerpt(summary, MOST_CHARACTERS.text),
    artifacts: artifacts.slice(0, MOST_ARTIFACTS),
    artifactCount: artifacts.length,
  };
}

function pageEvent(event: SessionEvent, sessionId: string, lane: number): PageEvent {
  const { at, type, agent, reason, ms } = event;
  const subject = subjectOf(event, sessionId) || (lane < 0 && agent ? `by a ${agent}` : '');
  return [Date.parse(at), type, lane, subject, [reason, ms && `${ms} ms`].filter(Boolean).join(', ')];
}

function spell(milliseconds: number | undefined): string | undefined {
  return milliseconds === undefined ? undefined : formatDuration(milliseconds);
}
