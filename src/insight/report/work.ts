// What each session was asked, what came of it, and which files it changed.

import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { emptyReview } from '../../changes/review/listing.js';
import type { Review } from '../../changes/review/types.js';
import { NO_REVIEWS, type Reviews, reviewChanges } from '../../changes/review.js';
import { commandId } from '../../changes/store/prompts.js';
import { type KeptTurns, SessionDigest } from '../../continuity/digest.js';
import { excerpt, shortened, type TaskOf, taskLine } from '../../continuity/rules/excerpt.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { messageOf } from '../../lib/errors.js';
import { unrestoredWork } from '../../protect/unrestored.js';
import type { Period } from '../period.js';
import { type ChangedFiles, changedFiles, type TextOptions } from './changed-files.js';
import { Commands } from './commands.js';
import { type PageData, pageData } from './page-data.js';

const MOST_PROMPT_CHARACTERS = { each: 1000, all: 1_000_000 };
const MOST_LOSSES = 100;
const MOST_LOST_FILES = 10;
const MOST_OPENING_CHARACTERS = 4000;

export interface Included {
  conversations: boolean;
  /** Diffs, and the prompt behind each. */
  changes: boolean;
}

export interface Work {
  /**
   * Each main agent's first prompt and last answer, the latest answer first. `to` is the answer's own prompt, if that
   * is another. These, `prompts` and tasks are a conversation's words, and are only in a private report.
   */
  exchanges?: { agent: string; asked?: string; answer?: { text: string; to?: string } }[];
  prompts?: number;
  agents: { name: string; task?: string; label?: string; host?: string; parent?: string }[];
  changed: ChangedFiles;
}

interface PageLoss {
  at: string;
  agent?: string;
  /** The command line that did it. Like a prompt, it is only in a private report. */
  command?: string;
  files: { path: string; owner?: string }[];
  filesLeft: number;
  undo: string;
}

export interface ReportData extends Omit<PageData, 'sessions'> {
  sessions: (PageData['sessions'][number] & { work: Work })[];
  included: Included;
  /** What `status` lists as destroyed and not restored, whatever the period. */
  destroyed: PageLoss[];
  /** The changes made outside any session, if there are any. */
  unfiledChanges?: ChangedFiles;
  /** Why the record of changes could not be read. */
  changesError?: string;
}

export function reportData(guard: Guard, period: Period, included: Included): ReportData {
  const { reviews, destroyed, changesError } = readRecord(guard, period, included);
  const data = pageData(guard, period, included, reviews);
  const wording: TextOptions = {
    commands: new Commands(readForgotten(guard.workspace).blank),
    promptOf: included.changes ? promptsWithinLimit(reviews) : undefined,
  };
  // The latest first, since those are the prompts to keep.
  const work = period.records.toReversed().map((record): Work => {
    const review = reviews.bySession.get(record.session.id) ?? emptyReview();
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
    destroyed,
    unfiledChanges: unfiled?.files.length ? changedFiles(unfiled, undefined, wording) : undefined,
    changesError,
  };
}

/** A damaged record costs a warning, and not the report. */
function readRecord(
  guard: Guard,
  { records, since }: Period,
  { changes, conversations }: Included,
): Pick<ReportData, 'destroyed' | 'changesError'> & { reviews: Reviews } {
  try {
    const sessions = new Set(records.map(({ session }) => session.id));
    const reviews = reviewChanges(guard, { sessions, since, diffs: changes });
    const losses = unrestoredWork(guard).slice(0, MOST_LOSSES);
    const destroyed = losses.map(({ change, at, agent, files, undo }) => ({
      at,
      agent: agent && shortName(agent),
      command: ((changes || conversations) && reviews.promptOf({ prompt: commandId(change) })) || undefined,
      files: files
        .slice(0, MOST_LOST_FILES)
        .map(({ path, owner }) => ({ path, owner: owner && shortName(owner) })),
      filesLeft: Math.max(0, files.length - MOST_LOST_FILES),
      undo,
    }));
    return { reviews, destroyed };
  } catch (error) {
    const changesError = `The record of changes could not be read: ${messageOf(error)}`;
    guard.notify({ kind: 'warning', message: changesError });
    return { reviews: NO_REVIEWS, destroyed: [], changesError };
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

function firstAndLastWords({ kept, omittedTurns }: KeptTurns): Pick<Work, 'exchanges' | 'prompts'> {
  // With several agents, the one that was asked last need not have answered last.
  const byAnswer = kept.toReversed().sort((a, b) => (b.repliedAt ?? '').localeCompare(a.repliedAt ?? ''));
  const exchanges = [...new Set(byAnswer.map(({ conversation }) => conversation))].map((id) => {
    const first = kept.find(({ conversation, prompt }) => conversation === id && prompt);
    const last = byAnswer.find(({ conversation, repliedAt }) => conversation === id && repliedAt);
    return {
      agent: shortName(id),
      asked: first && excerpt(first.prompt ?? '', MOST_OPENING_CHARACTERS),
      answer: last && {
        text: excerpt(last.reply ?? '', MOST_OPENING_CHARACTERS),
        to: last === first ? undefined : taskLine(last.prompt),
      },
    };
  });
  return { exchanges, prompts: kept.filter(({ prompt }) => prompt).length + omittedTurns };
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
