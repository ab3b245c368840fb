// What each session was asked, what came of it, and which files it changed.

import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import type { Review } from '../../changes/review/types.js';
import { type Reviews, reviewChanges } from '../../changes/review.js';
import { type KeptTurns, SessionDigest } from '../../continuity/digest.js';
import { excerpt, shortened, type TaskOf, taskLine } from '../../continuity/rules/excerpt.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { messageOf } from '../../lib/errors.js';
import type { Period } from '../period.js';
import { type ChangedFiles, changedFiles, type TextOptions } from './changed-files.js';
import type { PageData } from './page-data.js';

const MOST_PROMPT_CHARACTERS = { each: 1000, all: 1_000_000 };
const MOST_OPENING_CHARACTERS = 4000;
const NO_CHANGES: Review = { files: [], editsLeft: 0, placedByGit: 0 };

export interface Included {
  conversations: boolean;
  /** Diffs, and the prompt behind each. */
  changes: boolean;
}

export interface Work {
  /** The first prompt. This, `answer`, `prompts` and tasks are a conversation's words, and are only in a private report. */
  asked?: string;
  /** The last answer, with its prompt unless that is the first. */
  answer?: { text: string; agent: string; to?: string };
  prompts?: number;
  agents: { name: string; task?: string; label?: string; host?: string; parent?: string }[];
  changed: ChangedFiles;
}

export interface ReportData extends Omit<PageData, 'sessions'> {
  sessions: (PageData['sessions'][number] & { work: Work })[];
  included: Included;
  /** The changes made outside any session, if there are any. */
  unfiledChanges?: ChangedFiles;
  /** Why the record of changes could not be read. */
  changesError?: string;
}

/** `data` has the period's sessions, in the same order. */
export function withWork(guard: Guard, data: PageData, period: Period, included: Included): ReportData {
  const { reviews, changesError } = readReviews(guard, period, included.changes);
  const wording: TextOptions = {
    blank: readForgotten(guard.workspace).blank,
    promptOf: included.changes ? promptsWithinLimit(reviews) : undefined,
  };
  // The latest first, since those are the prompts to keep.
  const work = period.records.toReversed().map((record): Work => {
    const review = reviews.bySession.get(record.session.id) ?? NO_CHANGES;
    const hasWords = included.changes || included.conversations;
    const digest = new SessionDigest(guard, record.session);
    const taskOf = hasWords ? taskReader(digest.tasks(), review, reviews) : undefined;
    return {
      ...(hasWords && firstAndLastWords(digest.turns())),
      agents: [...record.tally.agents.values()].map(({ id, host, label, parent }) => ({
        name: shortName(id),
        task: taskOf?.(id),
        label,
        host,
        parent: parent && shortName(parent),
      })),
      changed: changedFiles(review, record.session.id, wording),
    };
  });
  const unfiled = reviews.bySession.get(undefined);
  return {
    ...data,
    sessions: data.sessions.map((session, index) => ({ ...session, work: work.at(-1 - index) as Work })),
    included,
    unfiledChanges: unfiled?.files.length ? changedFiles(unfiled, undefined, wording) : undefined,
    changesError,
  };
}

/** A damaged record costs a warning, and not the report. */
function readReviews(
  guard: Guard,
  { records, since }: Period,
  diffs: boolean,
): { reviews: Reviews; changesError?: string } {
  try {
    const sessions = new Set(records.map(({ session }) => session.id));
    return { reviews: reviewChanges(guard, { sessions, since, diffs }) };
  } catch (error) {
    const changesError = `The record of changes could not be read: ${messageOf(error)}`;
    guard.notify({ kind: 'warning', message: changesError });
    return { reviews: { bySession: new Map(), promptOf: () => null }, changesError };
  }
}

function promptsWithinLimit({ promptOf }: Reviews): TextOptions['promptOf'] {
  const kept = new Map<string, string | undefined>();
  let room = MOST_PROMPT_CHARACTERS.all;
  return (change) => {
    if (!change.prompt) return undefined;
    if (!kept.has(change.prompt)) {
      if (room <= 0) return null;
      const prompt = promptOf(change);
      const text = prompt ? shortened(prompt.trim(), MOST_PROMPT_CHARACTERS.each) : undefined;
      kept.set(change.prompt, text);
      room -= text?.length ?? 0;
    }
    return kept.get(change.prompt);
  };
}

function firstAndLastWords({ kept, omittedTurns }: KeptTurns): Pick<Work, 'asked' | 'answer' | 'prompts'> {
  const asked = kept.filter(({ prompt }) => prompt);
  // With several agents, the one that was asked last need not have answered last.
  const last = kept.reduce<(typeof kept)[number] | undefined>(
    (latest, turn) => (turn.repliedAt && turn.repliedAt >= (latest?.repliedAt ?? '') ? turn : latest),
    undefined,
  );
  return {
    asked: asked[0] && excerpt(asked[0].prompt ?? '', MOST_OPENING_CHARACTERS),
    answer: last && {
      text: excerpt(last.reply ?? '', MOST_OPENING_CHARACTERS),
      agent: shortName(last.conversation),
      to: last === asked[0] ? undefined : taskLine(last.prompt),
    },
    prompts: asked.length + omittedTurns,
  };
}

/** A turn reaches the journal only when it ends. Until then, the prompt behind an agent's first change stands in. */
function taskReader(fromJournal: TaskOf, { files }: Review, { promptOf }: Reviews): TaskOf {
  const changes = files
    .flatMap(({ edits }) => edits.map(({ change }) => change))
    .filter(({ prompt }) => prompt);
  const firstChanges = new Map(
    changes.sort((a, b) => (a.at < b.at ? 1 : -1)).map((change) => [change.agent, change]),
  );
  return (agent) => {
    const change = firstChanges.get(agent);
    return fromJournal(agent) ?? (change && taskLine(promptOf(change) ?? undefined));
  };
}
