// One session as the page shows it.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { emptyReview } from '../../changes/review/listing.js';
import type { Reviews } from '../../changes/review/review.js';
import type { Review } from '../../changes/review/types.js';
import { excerpt, type TaskOf, taskLine } from '../../continuity/rules/excerpt.js';
import { firstTasks, type KeptTurns, keptTurns } from '../../continuity/turns.js';
import { asString } from '../../lib/json.js';
import { formatDuration } from '../../lib/time.js';
import { OUTCOME_WORDS } from '../../sessions/outcome.js';
import type { AgentTally } from '../../sessions/tally.js';
import { readDocument } from '../../sessions/tolerant-reads.js';
import { SESSIONS_DIR, SUMMARY_FILE } from '../../workspace/layout.js';
import type { SessionRecord } from '../period.js';
import { type Allowance, maskedExcerpt } from './allowance.js';
import { artifactsOf, type Contents } from './artifacts.js';
import { changedFiles, orFromEvents, type TextOptions } from './changed-files.js';
import { conversationsOf } from './conversations.js';
import { eventRows, eventsToShow, omittedEvents } from './events.js';

const MAX_CHARACTERS = { topic: 300, summary: 50_000, opening: 4000 };

/** What the sessions of one report share. A part that was not asked for is absent. */
export interface ReportParts extends TextOptions {
  reviews: Reviews;
  eventsEach: number;
  explanations: Allowance;
  /** For the files that only events name. */
  loggedFiles: Allowance;
  conversations?: Allowance;
  /** Present in a private report, which alone holds artifacts' text and a conversation's words. */
  contents?: Contents;
}

export function pageSession(guard: Guard, record: SessionRecord, parts: ReportParts) {
  const { session, outcome, lengthMs, tally } = record;
  const { id, metadata } = session;
  const { reviews, contents, explanations, commandOf } = parts;
  const folder = path.relative(guard.workspace.root, session.path).replaceAll(path.sep, '/');
  const original = `${SESSIONS_DIR}/${id}/`;
  const placeOf = (file: string): string =>
    file.startsWith(original) ? `${folder}/${file.slice(original.length)}` : file;
  const agents = withSubagentsUnder([...tally.agents.values()]);
  const laneOf = new Map(agents.map((agent, lane) => [agent.id, lane]));
  const events = [...eventsToShow(record, parts.eventsEach)];
  const recorded = reviews.bySession.get(id) ?? emptyReview();
  const review = orFromEvents(recorded, events, tally.agents, parts.loggedFiles);
  const taskOf = contents && taskReader(firstTasks(guard, session), review, reviews);
  return {
    id,
    /** Relative to the workspace. */
    folder,
    topic: maskedExcerpt(session.topic, MAX_CHARACTERS.topic),
    ...stateOf(record),
    archived: session.archived,
    start: session.createdAt,
    end: record.end,
    length: lengthMs === undefined ? undefined : formatDuration(lengthMs),
    previous: asString(metadata.previous_session),
    next: asString(metadata.next_session),
    replacedBy: outcome === 'replaced' ? asString(metadata.replaced_by) : undefined,
    handoff: asString(metadata.handoff),
    agentCount: record.agentCount,
    /** An event's `lane` is an index into these. */
    agents: agents.map(({ id: agent, host, label, parent }) => ({
      name: shortName(agent),
      task: taskOf?.(agent),
      label,
      host,
      parent: parent && shortName(parent),
    })),
    ...(contents && firstAndLastWords(keptTurns(guard, session))),
    changed: changedFiles(review, id, parts),
    events: eventRows(events, review.files, { laneOf, placeOf, explanations, commandOf }),
    /** How many of its older events the page has no room for. */
    omittedEvents: omittedEvents(record, parts.eventsEach),
    summary: maskedExcerpt(readDocument(guard, session, SUMMARY_FILE) ?? '', MAX_CHARACTERS.summary),
    ...artifactsOf(guard, session, folder, contents, reviews.writers),
    conversations: parts.conversations && conversationsOf(guard, record, parts.conversations),
  };
}

/** `state` is the outcome in words or, where that is unknown, the status. */
function stateOf({ session, outcome, isInCharge }: SessionRecord): { outcome: string; state: string } {
  const { defect, status } = session;
  if (defect && defect.kind !== 'missing') return { outcome: 'problem', state: `${defect.kind} metadata` };
  if (outcome === 'active' && !isInCharge) return { outcome: 'problem', state: 'not in charge' };
  return { outcome, state: outcome === 'unknown' ? status : OUTCOME_WORDS[outcome] };
}

function withSubagentsUnder(agents: AgentTally[]): AgentTally[] {
  const places = new Map(agents.map(({ id }, index) => [id, index]));
  const placeOf = ({ id, parent = '' }: AgentTally): number => places.get(parent) ?? places.get(id) ?? 0;
  return agents.sort(
    (a, b) => placeOf(a) - placeOf(b) || Number(Boolean(a.parent)) - Number(Boolean(b.parent)),
  );
}

/** Each main agent's first prompt and last answer, the latest answer first. */
function firstAndLastWords({ kept, omittedTurns }: KeptTurns) {
  // With several agents, the one that was asked last need not have answered last.
  const byAnswer = kept.toReversed().sort((a, b) => (b.repliedAt ?? '').localeCompare(a.repliedAt ?? ''));
  const exchanges = [...new Set(byAnswer.map(({ conversation }) => conversation))].map((id) => {
    const first = kept.find(({ conversation, prompt }) => conversation === id && prompt);
    const last = byAnswer.find(({ conversation, repliedAt }) => conversation === id && repliedAt);
    return {
      agent: shortName(id),
      asked: first && excerpt(first.prompt ?? '', MAX_CHARACTERS.opening),
      answer: last && {
        text: excerpt(last.reply ?? '', MAX_CHARACTERS.opening),
        /** The answer's own prompt, if that is not the first. */
        to: last === first ? undefined : taskLine(last.prompt),
      },
    };
  });
  return { exchanges, prompts: kept.filter(({ prompt }) => prompt).length + omittedTurns };
}

/** A turn reaches the journal only when it ends. Until then, the prompt behind an agent's first change stands in. */
function taskReader(fromJournal: TaskOf, { scopes }: Review, { promptOf }: Reviews): TaskOf {
  return (agent) => {
    const first = scopes.get(agent)?.first;
    return (
      fromJournal(agent) ?? (first?.agent === agent ? taskLine(promptOf(first) ?? undefined) : undefined)
    );
  };
}
