// The record of changes by session, agent and turn, for a person to look over.
import type { Guard } from '../../agents/guard.js';
import { ignoringErrors } from '../../lib/errors.js';
import { peekWorkingSession } from '../../sessions/active.js';
import { exists } from '../../workspace/files.js';
import { withTemporaryObjects } from '../commit/diff.js';
import { planCommit } from '../commit/plan.js';
import type { ProjectGit } from '../commit/project-git.js';
import { withRenamesOnce } from '../diffs.js';
import { LineCounter } from '../diffstat.js';
import { maskerFor } from '../masking.js';
import { withinBudget } from '../net.js';
import { openRecord, recordingFor, whyNotRecording } from '../open.js';
import { promptReader } from '../queries.js';
import type { Change, Version } from '../rules/change.js';
import { findGit } from '../store/git.js';
import { type ChangeRecord, recordAt } from '../store/location.js';
import { readLogBackwards } from '../store/log.js';
import { checkStore, isWritable } from '../store/setup.js';
import { recordPresentState } from '../undo/undo.js';
import { Comparer } from './compare.js';
import { Examination } from './examine.js';
import { Listing } from './listing.js';
import type { Review, ReviewedFile, Writers } from './types.js';
import { Uncommitted } from './uncommitted.js';

/** Only edits among the log's last lines are examined: as many lines as hold this many files. */
const MAX_RECENT_FILES = 5000;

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
  return record.repository && !whyNotRecording(guard)
    ? withTemporaryObjects(record, (git) => review(guard, record, options, git))
    : review(guard, record, options);
}

function review(guard: Guard, record: ChangeRecord, options: ReviewOptions, git?: ProjectGit): Reviews {
  const isOff = whyNotRecording(guard);
  const catchUp = (paths: string[]): void => {
    if (!isOff && isWritable(record))
      recordPresentState(recordingFor(guard, peekWorkingSession(guard).active?.id, record), paths);
  };
  let listed: Listed | undefined;
  const leftOut = new Set<string>();
  const narrow = (dirty: string[]): string[] => {
    catchUp(dirty);
    listed = list(record, options, dirty);
    for (const path of listed.dirty.keys()) leftOut.add(path);
    for (const [path] of withinBudget(record, [...listed.dirty], ([, file]) => file.versions))
      leftOut.delete(path);
    return dirty.filter((path) => !leftOut.has(path));
  };
  if (!git) catchUp(['']);
  const plan = git && planCommit(git, { paths: [], narrow });
  const { listing, logEnd, dirty } = listed ?? list(record, options, []);
  const counter = new LineCounter(record);
  const comparer = new Comparer(counter, options.diffs ? maskerFor(guard.workspace) : undefined);
  const uncommitted = git && plan && new Uncommitted(git, plan, leftOut, comparer);
  const pastLimits = new Set([...leftOut].flatMap((path) => [...(dirty.get(path)?.owners ?? [])]));
  for (const [session, { scopes }] of listing.reviews)
    for (const [key, scope] of scopes) scope.isPartial = pastLimits.has(key || (session ?? ''));
  uncommitted?.addTo(listing);
  const examination = new Examination(record, logEnd, comparer);
  for (const worktree of new Set(findGit(guard.env) ? listing.files.map((file) => file.worktree) : [])) {
    const files = listing.files.filter((file) => file.worktree === worktree);
    const other = git && worktree !== record.worktree ? recordAt(record, worktree) : undefined;
    if (other && exists(other.checkout))
      withTemporaryObjects(other, (gitThere) => {
        const there = uncommittedElsewhere(gitThere, files, comparer);
        there?.addTo(listing);
        examination.run(worktree, files, there);
      });
    else examination.run(worktree, files, worktree === record.worktree ? uncommitted : undefined);
  }
  counter.count();
  for (const edit of isOff ? listing.files.flatMap(({ edits }) => edits) : [])
    if (edit.undo.state !== 'done') edit.undo = { state: 'recording-off' };
  return { bySession: listing.reviews, writers: examination.writers, promptOf: promptReader(guard, record) };
}

/** The uncommitted work in the listed files of another checkout. Undefined if git cannot tell. */
function uncommittedElsewhere(
  git: ProjectGit,
  files: ReviewedFile[],
  comparer: Comparer,
): Uncommitted | undefined {
  const namesOf = ({ path, firstPath = path }: ReviewedFile): string[] => [path, firstPath];
  const versionsOf = ({ edits }: ReviewedFile): Version[] =>
    edits.map(({ file }) => file.after ?? file.before ?? '');
  const whole = files.filter(({ editsLeft }) => editsLeft === 0);
  const wanted = new Set(withinBudget(git.record, whole, versionsOf).flatMap(namesOf));
  const leftOut = new Set(files.flatMap(namesOf).filter((path) => !wanted.has(path)));
  const narrow = (dirty: string[]): string[] => dirty.filter((path) => wanted.has(path));
  const plan = ignoringErrors(() => planCommit(git, { paths: [], narrow }));
  return plan && new Uncommitted(git, plan, leftOut, comparer, git.record.checkout);
}

interface Listed {
  listing: Listing;
  /** The log's last lines, oldest first. */
  logEnd: Change[];
  /** For the files that differ from the commit, the latest first: their versions, and whose sessions, agents and turns. */
  dirty: Map<string, { versions: Version[]; owners: Set<string | undefined> }>;
}

/** One pass over the log. */
function list(record: ChangeRecord, { sessions, since = '' }: ReviewOptions, dirtyPaths: string[]): Listed {
  const listing = new Listing(({ session = '' }) => (sessions.has(session) ? session : undefined), since);
  const logEnd: Change[] = [];
  const dirty: Listed['dirty'] = new Map();
  const isDirty = new Set(dirtyPaths);
  let recentFiles = 0;
  // Several lines share an id: the parts of a long command, and what git brought during a call.
  const pathsById = new Map<string, Set<string>>();
  for (const change of readLogBackwards(record, isDirty.size > 0 ? '' : since.slice(0, 10))) {
    if (recentFiles < MAX_RECENT_FILES) {
      logEnd.push(change);
      if (!pathsById.has(change.id)) pathsById.set(change.id, new Set());
    }
    const paths = pathsById.get(change.id);
    if (paths) for (const { path } of withRenamesOnce(change)) paths.add(path);
    recentFiles += change.files.length;
    listing.add(change);
    const { agent, parent, turn, byGit, worktree, files } = change;
    for (const { path, before, after } of worktree === record.worktree ? files : []) {
      if (!isDirty.has(path)) continue;
      const file = dirty.get(path) ?? { versions: [], owners: new Set() };
      dirty.set(path, file);
      file.versions.push(after ?? before ?? '');
      for (const owner of byGit ? [] : [listing.sessionOf(change) ?? '', agent, parent, turn])
        file.owners.add(owner);
    }
  }
  for (const edit of listing.files.flatMap(({ edits }) => edits))
    edit.otherFiles = Math.max(edit.otherFiles, (pathsById.get(edit.change.id)?.size ?? 0) - 1);
  return { listing, logEnd: logEnd.reverse(), dirty };
}
