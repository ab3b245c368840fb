import { type Change, isSameBlob, type Version } from './change.js';
import { contentOf, type ReadVersion, withoutCr } from './content.js';
import { type FileHistory, type Step, withoutRoundTrips } from './file-history.js';
import { matchLines } from './line-diff.js';
import type { Effect, LineHistory } from './line-history.js';

/** A file as a commit has it. */
export interface Committed {
  version: Version;
  bytes?: Buffer;
}

/** The commit that is checked out, and one file as it has it. */
export interface Commit {
  head?: string;
  file?: Committed;
}

export function committedTexts(committed: Committed | undefined): string[] {
  return contentOf(committed?.version, () => committed?.bytes).lines.map(withoutCr);
}

/** For each of `texts`, whether the commit has that line. */
function inCommit(texts: string[], committed: Committed | undefined): boolean[] {
  return matchLines(committedTexts(committed), texts.map(withoutCr)).map((match) => match >= 0);
}

export function isAsCommitted(
  version: Version | undefined,
  committed: Committed | undefined,
  read: ReadVersion,
): boolean {
  if (!version || !committed) return !version && !committed;
  if (isSameBlob(version, committed.version)) return true;
  const [ours, theirs] = [contentOf(version, read).lines.map(withoutCr), committedTexts(committed)];
  return ours.length === theirs.length && ours.every((text, index) => text === theirs[index]);
}

/**
 * The diff from the present lines to the commit's. A committed line that the file has, or once had, is the same `Line`
 * object.
 */
export function diffToCommit(tracked: LineHistory, path: string, file: Committed | undefined): Effect {
  const withReturns = new Set(
    tracked.lines.filter(({ text }) => text.endsWith('\r')).map(({ text }) => text),
  );
  const texts = committedTexts(file);
  return tracked.linesOf(
    path,
    withReturns.size > 0 ? texts.map((text) => (withReturns.has(`${text}\r`) ? `${text}\r` : text)) : texts,
  );
}

/** One author's part in what is not committed. */
export interface Part {
  /** Undefined where the author is not known. */
  change?: Change;
  /** The index of a present line. Undefined for a removal. */
  index?: number;
}

/** Every author's part in the differences between a file and its commit: writers, contributors and removers. */
export function uncommittedParts(history: FileHistory, tracked: LineHistory, commit: Commit): Part[] {
  const { hunks, before, after } = diffToCommit(tracked, history.now.path, commit.file);
  const [inCommit, present] = [new Set(after), new Set(before)];
  const committedWriters = new Set(after.map(({ origin }) => origin.writer));
  const mayBeUncommitted = changesSinceCommit(history, commit);
  const isUncommitted = (change: Change): boolean =>
    change.head === commit.head || (mayBeUncommitted(change) && !committedWriters.has(change));
  return hunks.flatMap(({ start, end, from, to, formatting }) => {
    const written = before.slice(start, end).flatMap((line, offset): Part[] => {
      const { writer, contributors, arranger } = line.origin;
      const isOnlyArranged = formatting || inCommit.has(line) || !writer || !isUncommitted(writer);
      const authors =
        arranger && isOnlyArranged ? [arranger] : [writer, ...contributors.filter(isUncommitted)];
      return authors.map((change) => ({ change, index: start + offset }));
    });
    const removed =
      formatting && start < end ? [] : after.slice(from, to).filter((line) => !present.has(line));
    return [
      ...written,
      ...removed.flatMap(({ origin }) => (origin.remover ? { change: origin.remover } : [])),
    ];
  });
}

export interface Loss {
  step: Step;
  /** The lines before the step, which the parts' indexes refer to. */
  old: string[];
  /** The step left the file as committed. */
  reverted: boolean;
  commit: Commit;
}

/** Every author's part in the uncommitted work that a step removed, and that `tracked` does not have again. */
export function lostParts(history: FileHistory, tracked: LineHistory, loss: Loss): Part[] {
  const { step, old, reverted, commit } = loss;
  const removed = tracked.removals
    .filter((removal) => removal.step === step && (reverted || removal.kind !== 'formatted'))
    .flatMap(({ lines, start, kind }) =>
      lines.flatMap((line, offset) => (line ? { origin: line.origin, index: start + offset, kind } : [])),
    );
  if (removed.length === 0 && !reverted) return [];
  const safe = inCommit(old, commit.file);
  const lost = removed.filter(({ index }) => !safe[index]);
  // A block that was rewritten as a whole may still have some of its lines.
  const kept = new Map(lost.map(({ origin }) => [origin, new Set<string>()]));
  for (const { origin, text } of lost.length > 0 ? tracked.lines : []) kept.get(origin)?.add(text);
  const mayBeUncommitted = changesSinceCommit(
    { ...history, steps: history.steps.slice(0, history.steps.indexOf(step)) },
    commit,
  );
  const isUncommitted = (change: Change): boolean => change.head === commit.head || mayBeUncommitted(change);
  const parts = lost.flatMap(({ origin, index, kind }): Part[] => {
    const { writer, contributors, arranger } = origin;
    if (kind === 'replaced' && !reverted && kept.get(origin)?.has(old[index] ?? '')) return [];
    if (arranger && (kind === 'formatted' || !writer || !isUncommitted(writer)))
      return [{ change: arranger, index }];
    // When a writer edits its own line again, the earlier contributors lose nothing: the line still derives from their
    // text.
    const isEditedAgain = kind === 'replaced' && !reverted && writer?.agent === step.change?.agent;
    const authors = isEditedAgain ? [writer] : [writer, ...contributors.filter(isUncommitted)];
    return authors.map((change) => ({ change, index }));
  });
  if (!reverted) return parts;
  // Restoring a committed line destroys somebody's uncommitted removal of it.
  const matches = matchLines(
    old.map(withoutCr),
    tracked.lines.map(({ text }) => withoutCr(text)),
  );
  const removers = tracked.lines.map(({ origin }, index) =>
    matches[index] === -1 ? origin.remover : undefined,
  );
  const arrangers = new Set(lost.map(({ origin }) => origin.arranger));
  return [
    ...parts,
    ...[...new Set(removers)].flatMap((change) => (change && !arrangers.has(change) ? { change } : [])),
  ];
}

/** The steps that the commit cannot be known to hold. */
export function uncommittedSteps(history: FileHistory, { file, head }: Commit): Step[] {
  const since = stepsSinceCommit(history, file, head);
  const [first = since[0]] = stashedBefore(history, since);
  return first ? history.steps.slice(history.steps.indexOf(first)) : [];
}

function changesSinceCommit(history: FileHistory, commit: Commit): (change: Change) => boolean {
  const changes = new Set(uncommittedSteps(history, commit).map(({ change }) => change));
  return (change) => changes.has(change);
}

/**
 * The earlier steps whose work may have come back through a `stash pop` among `since`: git stashed that work, and it
 * was still stashed when the next commit was checked out.
 */
export function stashedBefore(
  { steps }: FileHistory,
  since: Step[],
  isPopped = (_stash: Step): boolean => true,
): Step[] {
  if (!since.some(({ change }) => change?.byGit)) return [];
  const earlier = steps.slice(0, steps.length - since.length);
  const byGit = earlier.filter(({ change }) => change?.byGit);
  const popped = withoutRoundTrips(byGit, []).filter(isPopped);
  return earlier.filter(({ change, order }) =>
    popped.some((stash) => stash.order > order && stash.change?.head === change?.head),
  );
}

/**
 * The steps since the file had its committed contents. It can have had them more than once. A later return to them
 * resets the starting point only if it happened before the commit was made; otherwise it discarded work.
 */
export function stepsSinceCommit(
  { steps }: FileHistory,
  committed: Committed | undefined,
  head: string | undefined,
): Step[] {
  const isCommitted = (version: Version | undefined): boolean => isSameBlob(version, committed?.version);
  const first = steps.findIndex(({ before }) => isCommitted(before.version));
  const reached = steps.findIndex(({ after }) => isCommitted(after.version));
  const written = steps.findLastIndex(
    ({ change, after }) =>
      isCommitted(after.version) && change && !change.byGit && !change.undoes && change.head !== head,
  );
  return steps.slice(Math.max(first < 0 ? reached + 1 : first, written + 1));
}
