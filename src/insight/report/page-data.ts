// All that the page's script is given.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { maskerFor } from '../../changes/masking.js';
import { NO_REVIEWS, type Reviews, reviewChanges } from '../../changes/review/review.js';
import { commandId } from '../../changes/store/prompts.js';
import { shortened } from '../../continuity/rules/excerpt.js';
import { messageOf } from '../../lib/errors.js';
import { formatDuration } from '../../lib/time.js';
import { type DestroyedWork, unrestoredWork } from '../../protect/unrestored.js';
import { statsOf } from '../figures.js';
import type { Period } from '../period.js';
import { Allowance } from './allowance.js';
import { changedFiles, type TextOptions } from './changed-files.js';
import { Commands } from './commands.js';
import { eventsAllowedEach } from './events.js';
import { pageSession, type ReportParts } from './page-session.js';
import { warningsOf } from './warnings.js';

/** Over all sessions. */
const MAX_CHARACTERS = { explanations: 2e6, artifacts: 5e6, conversations: 20e6, prompts: 1e6 };
const MAX_PROMPT_CHARACTERS = 1000;
const MAX_LOGGED_FILES = 5000;
const MAX_LOSSES = 100;
const MAX_LOST_FILES = 10;

export type PageData = ReturnType<typeof pageData>;

/** Either makes the report private. */
export interface Included {
  conversations: boolean;
  /** Diffs, and the prompt behind each. */
  changes: boolean;
}

/** `blank` blanks any text that was given to `history forget`. */
export function pageData(guard: Guard, period: Period, included: Included, blank: (text: string) => string) {
  const { perSession: _, ...figures } = statsOf(period);
  const { median } = figures.lengthMs;
  const { reviews, losses, changesError } = readChanges(guard, period, included.changes);
  const isPrivate = included.changes || included.conversations;
  const commandOf = (change: string): string | undefined =>
    (isPrivate && reviews.promptOf({ prompt: commandId(change) })) || undefined;
  const parts: ReportParts = {
    reviews,
    commandOf,
    commands: new Commands(blank),
    promptOf: included.changes ? promptsWithinLimit(reviews) : undefined,
    eventsEach: eventsAllowedEach(period.records.map(({ tally }) => tally.events)),
    explanations: new Allowance(MAX_CHARACTERS.explanations),
    loggedFiles: new Allowance(MAX_LOGGED_FILES),
    conversations: included.conversations ? new Allowance(MAX_CHARACTERS.conversations) : undefined,
    contents: isPrivate
      ? { allowance: new Allowance(MAX_CHARACTERS.artifacts), mask: maskerFor(guard.workspace) }
      : undefined,
  };
  const unfiled = reviews.bySession.get(undefined);
  return {
    workspace: path.basename(guard.workspace.root),
    generatedAt: guard.now().toISOString(),
    included,
    figures: {
      ...figures,
      medianLength: median === null ? undefined : formatDuration(median),
      refusedAgents: figures.refusedAgents.map(({ agent, count }) => ({ agent: shortName(agent), count })),
    },
    warnings: warningsOf(guard, period),
    /** What `status` lists as destroyed and not restored, whatever the period. */
    destroyed: losses.slice(0, MAX_LOSSES).map(({ change, at, agent, files, undo }) => ({
      at,
      agent: agent && shortName(agent),
      command: commandOf(change),
      files: files
        .slice(0, MAX_LOST_FILES)
        .map(({ path: name, owner }) => ({ path: name, owner: owner && shortName(owner) })),
      filesLeft: Math.max(0, files.length - MAX_LOST_FILES),
      undo,
    })),
    /** Newest first, so that the size limits cut the oldest. */
    sessions: period.records.toReversed().map((record) => pageSession(guard, record, parts)),
    /** The changes made outside any session. */
    unfiledChanges: unfiled?.files.length ? changedFiles(unfiled, undefined, parts) : undefined,
    changesError,
  };
}

/** A damaged record costs a warning, and not the report. */
function readChanges(
  guard: Guard,
  { records, since }: Period,
  diffs: boolean,
): { reviews: Reviews; losses: DestroyedWork[]; changesError?: string } {
  try {
    const sessions = new Set(records.map(({ session }) => session.id));
    return { reviews: reviewChanges(guard, { sessions, since, diffs }), losses: unrestoredWork(guard) };
  } catch (error) {
    const changesError = `The record of changes could not be read: ${messageOf(error)}`;
    guard.notify({ kind: 'warning', message: changesError });
    return { reviews: NO_REVIEWS, losses: [], changesError };
  }
}

function promptsWithinLimit({ promptOf }: Reviews): TextOptions['promptOf'] {
  const [kept, allowance] = [new Map<string, string>(), new Allowance(MAX_CHARACTERS.prompts)];
  return (change) => {
    if (!change.prompt) return undefined;
    if (!kept.has(change.prompt)) {
      if (allowance.isSpent) return null;
      kept.set(
        change.prompt,
        allowance.spend(shortened(promptOf(change)?.trim() ?? '', MAX_PROMPT_CHARACTERS)),
      );
    }
    return kept.get(change.prompt) || undefined;
  };
}
