import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import type { Review } from '../../changes/review/types.js';
import type { Reviews } from '../../changes/review.js';
import { asString } from '../../lib/json.js';
import { formatDuration } from '../../lib/time.js';
import { OUTCOME_WORDS } from '../../sessions/outcome.js';
import { readDocument } from '../../sessions/tolerant-reads.js';
import { SESSIONS_DIR, SUMMARY_FILE } from '../../workspace/layout.js';
import type { SessionRecord } from '../period.js';
import type { Allowance } from './allowance.js';
import { maskedExcerpt } from './allowance.js';
import { artifactsOf, type Contents, type PageArtifact } from './artifacts.js';
import { conversationsOf, type PageConversation } from './conversations.js';
import { type EventRow, eventRow, unnamedWrites } from './event-row.js';
import { eventsToShow, omittedEvents } from './events.js';

const MOST_CHARACTERS = { topic: 300, summary: 50_000 };

export interface PageSession {
  id: string;
  /** Relative to the workspace. */
  folder: string;
  topic: string;
  /** `problem` if it says `active` and is not in charge, or its metadata cannot be read. */
  outcome: string;
  /** The outcome in words or, where that is unknown, the status. */
  state: string;
  archived: boolean;
  start?: string;
  end?: string;
  length?: string;
  previous?: string;
  next?: string;
  replacedBy?: string;
  handoff?: string;
  agentCount?: number;
  lanes: { name: string; about: string }[];
  events: EventRow[];
  /** How many of its older events the page has no room for. */
  omittedEvents: number;
  summary: string;
  artifacts: PageArtifact[];
  artifactCount: number;
  conversations?: PageConversation[];
}

/** What the sessions of one report may hold. A part that was not asked for is absent. */
export interface SizeLimits {
  eventsEach: number;
  explanations: Allowance;
  conversations?: Allowance;
  contents?: Contents;
}

export function pageSession(
  guard: Guard,
  record: SessionRecord,
  limits: SizeLimits,
  reviews: Reviews,
): PageSession {
  const { session, outcome, lengthMs, agentCount, tally } = record;
  const { metadata } = session;
  const folder = path.relative(guard.workspace.root, session.path).replaceAll(path.sep, '/');
  return {
    id: session.id,
    folder,
    topic: maskedExcerpt(session.topic, MOST_CHARACTERS.topic),
    ...stateOf(record),
    archived: session.archived,
    start: session.createdAt,
    end: record.end,
    length: lengthMs === undefined ? undefined : formatDuration(lengthMs),
    previous: asString(metadata.previous_session),
    next: asString(metadata.next_session),
    replacedBy: outcome === 'replaced' ? asString(metadata.replaced_by) : undefined,
    handoff: asString(metadata.handoff),
    agentCount,
    lanes: [...tally.agents.values()].map(({ id, host, label, parent }) => ({
      name: shortName(id),
      about: [label ?? host, parent && `under ${shortName(parent)}`].filter(Boolean).join(', '),
    })),
    events: eventRows(record, folder, limits, reviews.bySession.get(session.id)),
    omittedEvents: omittedEvents(record, limits.eventsEach),
    summary: maskedExcerpt(readDocument(guard, session, SUMMARY_FILE) ?? '', MOST_CHARACTERS.summary),
    ...artifactsOf(guard, session, limits.contents, reviews.writers),
    conversations: limits.conversations && conversationsOf(guard, record, limits.conversations),
  };
}

function stateOf({ session, outcome, isInCharge }: SessionRecord): Pick<PageSession, 'outcome' | 'state'> {
  const { defect, status } = session;
  if (defect && defect.kind !== 'missing') return { outcome: 'problem', state: `${defect.kind} metadata` };
  if (outcome === 'active' && !isInCharge) return { outcome: 'problem', state: 'not in charge' };
  return { outcome, state: outcome === 'unknown' ? status : OUTCOME_WORDS[outcome] };
}

function eventRows(
  record: SessionRecord,
  folder: string,
  { eventsEach, explanations }: SizeLimits,
  review: Review | undefined,
): EventRow[] {
  const laneOf = new Map([...record.tally.agents.keys()].map((id, lane) => [id, lane]));
  const first = `${SESSIONS_DIR}/${record.session.id}/`;
  const placeOf = (file: string): string =>
    record.session.archived && file.startsWith(first) ? `${folder}/${file.slice(first.length)}` : file;
  const context = { laneOf, placeOf, explanations };
  const logged = Array.from(eventsToShow(record, eventsEach), (event) => eventRow(event, context));
  return logged.concat(unnamedWrites(review?.files ?? [], logged, context)).sort(([a], [b]) => a - b);
}
