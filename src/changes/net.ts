// What recorded changes add up to, committed or not: work that was later discarded or undone does not count. Lines are
// chosen by the rules of `diff` and `commit`. The summary, the briefing, `status`, `stats` and the report all ask here.
import { pickFile } from './commit/rules/pick-file.js';
import { type Weave, weaveOf } from './commit/rules/weave.js';
import { blobOf, type Change, type FileEntry, type Version, versionOf } from './rules/change.js';
import { contentOf } from './rules/content.js';
import {
  type FileHistory,
  type FileState,
  fileHistories,
  isSameState,
  type Step,
} from './rules/file-history.js';
import { authorOf } from './rules/line-history.js';
import { projectGit } from './store/git.js';
import type { ChangeRecord } from './store/location.js';
import { type BlobReader, blobId, blobSizes } from './store/objects.js';

/** The budget for line-by-line analysis, over all files. */
const MAX_FOLLOWED = { steps: 5000, bytes: 64 * 1024 ** 2 };

/** One file before and after some changes. */
export interface NetChange extends Pick<FileEntry, 'path' | 'from' | 'before' | 'after'> {
  /** Those of the changes that have an effect, oldest first. */
  changes: Change[];
}

export interface HistoryPart extends FileHistory {
  /** It ends where git took committed work out of the checkout, as a switch of branch does. That work still stands. */
  isCommitted?: boolean;
}

/** The histories of the files that these changes touched, in every worktree. */
export function netHistories(record: ChangeRecord, changes: Change[]): HistoryPart[] {
  const histories = [...new Set(changes.map(({ worktree }) => worktree))].flatMap((worktree) => {
    const own = changes.filter((change) => change.worktree === worktree);
    const latest = new Map(own.flatMap(({ files }) => files.map(({ path, after }) => [path, after])));
    return fileHistories(
      own,
      (path) => latest.get(path),
      () => true,
    );
  });
  return histories.flatMap(historySplitter(record, changes[0]?.at ?? ''));
}

/** The returned function splits a history wherever git took away work that was committed after `since`. */
export function historySplitter(record: ChangeRecord, since: string): (file: FileHistory) => HistoryPart[] {
  let commits: string | undefined;
  const isInCommit = ({ path, version }: FileState): boolean => {
    const format = ['--raw', '--no-abbrev', '--no-renames', '--no-show-signature', '--relative', '--format='];
    const range = ['--branches', `--since=${since.slice(0, 19)}Z`];
    commits ??= projectGit(record, ['log', ...range, ...format, '--']).toString();
    return commits.includes(version ? blobOf(version) : `D\t${path}\n`);
  };
  return ({ steps, now }) => {
    const parts: HistoryPart[] = [];
    let start = 0;
    for (const [index, { change, before }] of steps.entries()) {
      const previous = steps[index - 1]?.change;
      if (!change?.byGit || !previous || previous.byGit || !isInCommit(before)) continue;
      parts.push({ steps: steps.slice(start, index), now: before, isCommitted: true });
      start = index;
    }
    return [...parts, { steps: steps.slice(start), now }];
  };
}

/** The histories that fit the budget, giving priority to the most recently changed files. */
export function latestWithinBudget(
  record: ChangeRecord,
  files: FileHistory[],
  mostSteps?: number,
): Set<FileHistory> {
  const changedAt = ({ steps }: FileHistory): number => Date.parse(steps.at(-1)?.change?.at ?? '');
  const latest = files.toSorted((a, b) => changedAt(b) - changedAt(a));
  const versionsOf = ({ steps }: FileHistory): Version[] =>
    steps.map(({ before, after }) => after.version ?? before.version ?? '');
  return new Set(withinBudget(record, latest, versionsOf, mostSteps));
}

/** The files that fit the budget, in order of priority. `versionsOf` gives one version for each of a file's changes. */
export function withinBudget<File>(
  record: ChangeRecord,
  files: File[],
  versionsOf: (file: File) => Version[],
  mostSteps = MAX_FOLLOWED.steps,
): File[] {
  const few = fitting(files, mostSteps, (file) => versionsOf(file).length);
  const sizes = blobSizes(record, few.flatMap(versionsOf));
  const bytesOf = (file: File): number =>
    versionsOf(file).reduce((sum, version) => sum + (sizes.get(blobOf(version)) ?? 0), 0);
  return fitting(few, MAX_FOLLOWED.bytes, bytesOf);
}

/** A file that does not fit is passed over, so that one long history does not keep all the others out. */
function fitting<File>(files: File[], most: number, costOf: (file: File) => number): File[] {
  let room = most;
  return files.filter((file) => {
    const cost = costOf(file);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
}

/** The net effect of any choice among one file's changes. */
export class NetEffects {
  private weave?: Weave;

  /** Without `blobs`, whole versions are compared, so changes that are interleaved with others' are not told apart. */
  constructor(
    private readonly history: FileHistory,
    private readonly blobs?: BlobReader,
  ) {}

  /** Undefined if nothing is left of the chosen changes. */
  of(isChosen: (change: Change) => boolean): NetChange | undefined {
    const { steps, now } = this.history;
    const chosen = steps.filter((step) => step.change && authorOf(step) && isChosen(step.change));
    const [first, last = first] = [chosen[0], chosen.at(-1)];
    if (!first || !last) return undefined;
    // Widen the range to all steps that were made on the same commits as the first and the last chosen change.
    const opening = steps.find(({ change }) => change && change.head === first.change?.head) ?? first;
    const closing = steps.findLast(({ change }) => change && change.head === last.change?.head) ?? last;
    const later = steps.slice(steps.indexOf(closing) + 1);
    const isReverted = [opening, first].some(({ before }) => isSameState(before, closing.after));
    const isDiscarded = isSameState(first.before, now) && !authorOf(later.at(-1) ?? closing);
    // Work that git removed may return on a later commit, as from a stash, so that does not count as reverted.
    if ((isReverted && !closing.change?.byGit) || isDiscarded) return undefined;

    const changes = chosen.flatMap(({ change }) => change ?? []);
    const isAlone = steps.length - steps.indexOf(opening) === chosen.length + later.length;
    if (!this.blobs || (isAlone && later.every(authorOf))) return between(first.before, last.after, changes);
    const picked = this.pick(this.blobs, opening, changes);
    // Lines that build on another's uncommitted ones are counted against those.
    return (picked.isBlocked ? this.pick(this.blobs, first, changes) : picked).net;
  }

  /** Applies only the chosen changes to the file as it was before the step `from`. */
  private pick(blobs: BlobReader, from: Step, chosen: Change[]): { net?: NetChange; isBlocked: boolean } {
    const [{ read }, { steps, now }, start] = [blobs, this.history, from.before];
    this.weave ??= weaveOf(
      [steps[0] ?? from, ...steps.slice(1)],
      ({ version }) => contentOf(version, read).lines,
    );
    const wanted = new Set<Change | undefined>(chosen);
    const { result, taken, conflict } = pickFile(
      { steps: [from, ...steps.slice(steps.indexOf(from) + 1)], now, weave: this.weave, read },
      start.version ? start : undefined,
      (change) => wanted.has(change),
    );
    let end: FileState = result ? now : { path: start.path };
    if (result?.bytes) {
      const version = versionOf(Number.parseInt(result.mode, 8), blobId(result.bytes));
      blobs.remember(version, result.bytes);
      end = { path: result.path, version };
    }
    return { net: taken.length > 0 ? between(start, end, taken) : undefined, isBlocked: Boolean(conflict) };
  }
}

function between(start: FileState, end: FileState, changes: Change[]): NetChange | undefined {
  if (isSameState(start, end)) return undefined;
  const from = start.version && end.version && start.path !== end.path ? start.path : undefined;
  return { path: end.path, from, before: start.version, after: end.version, changes };
}

/** Each agent's own net change to a file. The key is undefined for the changes that are `shared` or `outside`. */
export function netByAgent(history: FileHistory, blobs?: BlobReader): [string | undefined, NetChange][] {
  const effects = new NetEffects(history, blobs);
  const agents = new Set(history.steps.flatMap((step) => (authorOf(step) ? [step.change?.agent] : [])));
  return [...agents].flatMap((agent) => {
    const net = effects.of((change) => change.agent === agent);
    return net ? [[agent, net]] : [];
  });
}
