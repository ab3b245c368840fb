// Which steps of which files an undo is asked to take back.
import { GuardError } from '../../lib/errors.js';
import { Disk } from '../capture/disk.js';
import { headCommit } from '../capture/git-position.js';
import { Histories, underAny } from '../histories.js';
import { committedAs, committedVersions } from '../ownership.js';
import type { Change } from '../rules/change.js';
import { type Commit, isAsCommitted, uncommittedSteps } from '../rules/committed.js';
import type { FileHistory, Step } from '../rules/file-history.js';
import { selectionOf, type WorkFilter } from '../select.js';
import type { ChangeRecord } from '../store/location.js';

/** Paths are files or folders, relative to the checkout. */
export type UndoRequest =
  | { kind: 'last'; paths: string[] }
  /** `removal` is given if the change was the removal of another worktree, whose work is to come here. */
  | { kind: 'change'; ids: string[]; paths: string[]; removal?: Change }
  /** What these agents or turns have left uncommitted. */
  | { kind: 'work'; work: WorkFilter; paths: string[] };

export interface Chosen {
  file: FileHistory;
  steps: Step[];
  /** Given when only what this commit lacks is to go. */
  committed?: Commit;
  /** The file is as committed, so a conflict only means that somebody has since replaced the work. */
  isClean?: boolean;
}

export interface Choice {
  histories: Histories;
  chosen: Chosen[];
  /** Uncommitted changes that the chosen agents may have made, which only `--change` takes back. */
  shared: Change[];
}

/** `isFresh` says whether a change was found only by the scan with which this undo began. */
export function choose(
  record: ChangeRecord,
  request: UndoRequest,
  isFresh: (change: Change) => boolean,
): Choice {
  const histories = new Histories(record, request.paths);
  if (request.kind === 'work') return uncommittedWork(record, histories, request.work);
  const { files } = histories;
  if (request.kind === 'change' && request.removal)
    return { histories, chosen: asIfMadeHere(record, histories, request.removal, request.paths), shared: [] };
  const isWanted =
    request.kind === 'last'
      ? lastChanges(files, request.paths, isFresh)
      : ({ change }: Step) => request.ids.includes(change?.id ?? '');
  const chosen = files.map((file) => ({ file, steps: file.steps.filter(isWanted) }));
  return { histories, chosen: chosen.filter(({ steps }) => steps.length > 0), shared: [] };
}

/**
 * Treats a removed worktree's change as if it had been made in this checkout. Any other difference in the file counts
 * as a later edit.
 */
function asIfMadeHere(record: ChangeRecord, { blobs }: Histories, change: Change, paths: string[]): Chosen[] {
  const [wanted, disk] = [underAny(paths), new Disk(record.checkout)];
  return change.files
    .filter(({ path }) => wanted(path))
    .flatMap(({ path, before, after }) => {
      const present = disk.read(path);
      if (present?.version === before) return [];
      if (present?.bytes) blobs.remember(present.version, present.bytes);
      const step = { change, order: 0, before: { path, version: before }, after: { path, version: after } };
      const edit = { order: 1, before: step.after, after: { path, version: present?.version } };
      const isEdited = present?.version !== after;
      const file = { steps: isEdited ? [step, edit] : [step], now: (isEdited ? edit : step).after };
      return { file, steps: [step] };
    });
}

/**
 * Each path's last change. An edit first noticed by this undo's own scan is normally skipped, because the caller cannot
 * have seen it in `changes`. It is chosen if it deleted the file, if it restored an earlier version (as a client's
 * rewind does), or if the file has no other change.
 */
function lastChanges(files: FileHistory[], paths: string[], isFresh: (change: Change) => boolean) {
  const wanted = underAny(paths);
  const byPath = new Map<string, Step[]>();
  for (const step of files.flatMap(({ steps }) => steps)) {
    for (const path of new Set([step.before.path, step.after.path].filter(wanted))) {
      if (!step.change) continue;
      if (!byPath.has(path)) byPath.set(path, []);
      byPath.get(path)?.push(step);
    }
  }
  const chosen = new Set<Step>();
  for (const steps of byPath.values()) {
    steps.sort((a, b) => a.order - b.order);
    const rewinds = ({ after }: Step): boolean =>
      steps.some(({ before }) => before.version === after.version);
    const isMeant = (step: Step): boolean =>
      !step.after.version || (step.change !== undefined && !isFresh(step.change)) || rewinds(step);
    const last = steps.findLast(isMeant) ?? steps.at(-1);
    for (const step of steps) if (step.change?.id === last?.change?.id) chosen.add(step);
  }
  const missing = paths.find((path) => ![...byPath.keys()].some(underAny([path])));
  if (missing !== undefined) throw new GuardError('not-found', `No change to ${missing || '.'} is recorded.`);
  return (step: Step): boolean => chosen.has(step);
}

function uncommittedWork(record: ChangeRecord, histories: Histories, work: WorkFilter): Choice {
  const { isChosen, isShared } = selectionOf(work);
  const isTheirs = ({ change }: Step): boolean => !change?.byGit && isChosen(change);
  const mayBeTheirs = ({ change }: Step): boolean =>
    change !== undefined && !change.byGit && isShared(change);
  const files = histories.files.filter(({ steps }) =>
    steps.some((step) => isTheirs(step) || mayBeTheirs(step)),
  );
  const head = headCommit(record);
  const commit = committedVersions(record, head, files, histories.blobs.read);
  const shared = new Map<string, Change>();
  const chosen = files.flatMap((file): Chosen[] => {
    const committed = { head, file: committedAs(file, commit) };
    const later = uncommittedSteps(file, committed);
    const discarding = discardingSteps(file.steps.slice(0, file.steps.length - later.length), head);
    const since = [...discarding, ...later];
    for (const { change } of since.filter(mayBeTheirs)) if (change) shared.set(change.id, change);
    const steps = since.filter(isTheirs);
    if (steps.length === 0) return [];
    const { read } = histories.blobs;
    const isClean = isAsCommitted(file.now.version, commit.get(file.now.path), read);
    // What a discarding step took away is in no commit, so the commit says nothing about what must come back.
    const goesByCommit = head && !discarding.some(isTheirs);
    return [{ file, steps, isClean, committed: goesByCommit ? committed : undefined }];
  });
  return { histories, chosen, shared: [...shared.values()] };
}

/**
 * Of the steps that brought a file to its committed state, those made while that commit was already checked out.
 * The commit cannot have come from them: they discarded work from before the record began.
 */
function discardingSteps(steps: Step[], head: string | undefined): Step[] {
  return steps.slice(
    steps.findLastIndex(({ change }) => change && (change.byGit || change.head !== head)) + 1,
  );
}
