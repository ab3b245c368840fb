// The record of changes by session, agent and turn, for a person to look over.
import type { Guard } from '../agents/guard.js';
import { peekWorking } from '../sessions/active.js';
import { withoutWriting } from './commit/diff.js';
import type { ProjectGit } from './commit/project-git.js';
import { withRenamesOnce } from './diffs.js';
import { maskerFor } from './masking.js';
import { openRecord, recordingFor, whyOff } from './open.js';
import { promptReader } from './queries.js';
import { Comparer } from './review/compare.js';
import { Examination } from './review/examine.js';
import { Listing } from './review/listing.js';
import type { Review, Writers } from './review/types.js';
import { planLatest, Uncommitted } from './review/uncommitted.js';
import type { Change } from './rules/change.js';
import { findGit } from './store/git.js';
import type { ChangeRecord } from './store/location.js';
import { readLogBackwards } from './store/log.js';
import { checkStore, isWritable } from './store/setup.js';
import { recordPresentState } from './undo/undo.js';

/** Only edits among the log's last lines are examined: as many lines as hold this many files. */
const MOST_RECENT_FILES = 5000;

export interface ReviewOptions {
  /** The sessions to tell apart. Any other's changes count as made outside a session. */
  sessions: Set<string>;
  /** A moment in ISO form. */
  since?: string;
  diffs?: boolean;
}

export interface Reviews {
  /** Undefined stands for the changes made outside any session. */
  bySession: Map<string | undefined, Review>;
  /** Who wrote the present lines of the artifacts that were examined. */
  writers: Writers;
  /** Masked. */
  promptOf(change: Pick<Change, 'prompt'>): string | null;
}

export const NO_REVIEWS: Reviews = { bySession: new Map(), writers: new Map(), promptOf: () => null };

/** What it keeps and reads is limited, with the latest changes first. It records edits that no hook has seen yet. */
export function reviewChanges(guard: Guard, options: ReviewOptions): Reviews {
  const record = openRecord(guard);
  if (checkStore(record) === undefined) return NO_REVIEWS;
  return record.repository && !whyOff(guard)
    ? withoutWriting(record, (git) => review(guard, record, options, git))
    : review(guard, record, options);
}

function review(guard: Guard, record: ChangeRecord, options: ReviewOptions, git?: ProjectGit): Reviews {
  const isOff = whyOff(guard);
  const catchUp = (paths: string[]): void => {
    if (!isOff && isWritable(record))
      recordPresentState(recordingFor(guard, peekWorking(guard).active?.id, record), paths);
  };
  if (!git) catchUp(['']);
  const planned = git && planLatest(git, catchUp);
  const comparer = new Comparer(options.diffs ? maskerFor(guard.workspace) : undefined);
  const uncommitted = git && planned && new Uncommitted(git, planned.plan, planned.leftOut, comparer);
  const { listing, logEnd } = list(record, options);
  uncommitted?.addTo(listing.reviews.values());
  const examination = new Examination(logEnd, comparer, uncommitted);
  if (findGit(guard.env)) examination.run(record, listing.files);
  for (const edit of isOff ? listing.files.flatMap(({ edits }) => edits) : [])
    if (edit.undo.state !== 'done') edit.undo = { state: 'recording-off' };
  return { bySession: listing.reviews, writers: examination.writers, promptOf: promptReader(guard, record) };
}

/** One pass over the log. `logEnd` is its last lines, oldest first. */
function list(record: ChangeRecord, { sessions, since = '' }: ReviewOptions) {
  const listing = new Listing(({ session = '' }) => (sessions.has(session) ? session : undefined), since);
  const logEnd: Change[] = [];
  let recentFiles = 0;
  // Several lines share an id: the parts of a long command, and what git brought during a call.
  const pathsById = new Map<string, Set<string>>();
  for (const change of readLogBackwards(record, since.slice(0, 10))) {
    if (recentFiles < MOST_RECENT_FILES) {
      logEnd.push(change);
      if (!pathsById.has(change.id)) pathsById.set(change.id, new Set());
    }
    const paths = pathsById.get(change.id);
    if (paths) for (const { path } of withRenamesOnce(change)) paths.add(path);
    recentFiles += change.files.length;
    listing.add(change);
  }
  for (const edit of listing.files.flatMap(({ edits }) => edits))
    edit.otherFiles = Math.max(edit.otherFiles, (pathsById.get(edit.change.id)?.size ?? 0) - 1);
  return { listing, logEnd: logEnd.reverse() };
}
