// The record of changes by session and file, for a person to look over. It writes nothing.
import type { Guard } from '../agents/guard.js';
import { withRenamesOnce } from './diffs.js';
import { maskerFor } from './masking.js';
import { openRecord, whyOff } from './open.js';
import { promptReader } from './queries.js';
import { Examination } from './review/examine.js';
import { Listing } from './review/listing.js';
import type { Review } from './review/types.js';
import type { Change } from './rules/change.js';
import { findGit } from './store/git.js';
import { readLogBackwards } from './store/log.js';
import { checkStore } from './store/setup.js';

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
  /** Masked. */
  promptOf(change: Change): string | null;
}

/** One pass over the log. What it keeps and reads is limited, with the latest changes first. */
export function reviewChanges(guard: Guard, { sessions, since = '', diffs }: ReviewOptions): Reviews {
  const record = openRecord(guard);
  const listing = new Listing();
  const logEnd: Change[] = [];
  let recentFiles = 0;
  // Several lines share an id: the parts of a long command, and what git brought during a call.
  const pathsById = new Map<string, Set<string>>();
  for (const change of checkStore(record) === undefined ? [] : readLogBackwards(record, since.slice(0, 10))) {
    if (recentFiles < MOST_RECENT_FILES) {
      logEnd.push(change);
      if (!pathsById.has(change.id)) pathsById.set(change.id, new Set());
    }
    const paths = pathsById.get(change.id);
    if (paths) for (const { path } of withRenamesOnce(change)) paths.add(path);
    recentFiles += change.files.length;
    const { at, session = '' } = change;
    if (at >= since) listing.add(change, sessions.has(session) ? session : undefined);
  }
  if (findGit(guard.env)) {
    const clean = diffs ? maskerFor(guard.workspace) : undefined;
    new Examination(logEnd.reverse(), clean).run(record, listing.files);
  }
  const isOff = whyOff(guard);
  for (const edit of listing.files.flatMap(({ edits }) => edits)) {
    edit.otherFiles = Math.max(edit.otherFiles, (pathsById.get(edit.change.id)?.size ?? 0) - 1);
    if (isOff && edit.undo.state !== 'done') edit.undo = { state: 'recording-off' };
  }
  return { bySession: listing.reviews, promptOf: promptReader(guard, record) };
}
