import { isBlank } from './blocks.js';
import { blobOf, type Change, type Version } from './change.js';
import { contentOf, type ReadVersion } from './content.js';
import type { FileHistory, Step } from './file-history.js';
import { matchLines } from './line-diff.js';
import type { Effect, Line, LineHistory } from './line-history.js';
import type { Edit, Trace } from './line-undo.js';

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

/** Git may have converted the line endings on the way into the commit. */
function withoutReturn(line: string): string {
  return line.endsWith('\r') ? line.slice(0, -1) : line;
}

function committedTexts(committed: Committed | undefined): string[] {
  return contentOf(committed?.version, () => committed?.bytes).lines.map(withoutReturn);
}

/** For each of `texts`, whether the commit has that line. */
function inCommit(texts: string[], committed: Committed | undefined): boolean[] {
  return matchLines(committedTexts(committed), texts.map(withoutReturn)).map((match) => match >= 0);
}

export function isAsCommitted(
  version: Version | undefined,
  committed: Committed | undefined,
  read: ReadVersion,
): boolean {
  if (!version || !committed) return !version && !committed;
  if (blobOf(version) === blobOf(committed.version)) return true;
  const [ours, theirs] = [contentOf(version, read).lines.map(withoutReturn), committedTexts(committed)];
  return ours.length === theirs.length && ours.every((text, index) => text === theirs[index]);
}

/** The hunks that lead from the present lines to the commit's, whose `after` are the same objects where they can be. */
function towardsCommit(tracked: LineHistory, path: string, file: Committed | undefined): Effect {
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
  const { hunks, before, after } = towardsCommit(tracked, history.now.path, commit.file);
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
    // A line that its own writer edits again still descends from its contributors' text.
    const isEditedAgain = kind === 'replaced' && !reverted && writer?.agent === step.change?.agent;
    return [writer, ...(isEditedAgain ? [] : contributors.filter(isUncommitted))].map((change) => ({
      change,
      index,
    }));
  });
  if (!reverted) return parts;
  // Bringing a committed line back discards its removal.
  const matches = matchLines(
    old.map(withoutReturn),
    tracked.lines.map(({ text }) => withoutReturn(text)),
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

/** A test for the changes that the commit cannot be known to hold: those since the file last had its content. */
function changesSinceCommit(history: FileHistory, { file, head }: Commit): (change: Change) => boolean {
  const since = stepsSinceCommit(history, file, head);
  // A stash that was popped since has brought back earlier work.
  const stashed = history.steps
    .slice(0, history.steps.length - since.length)
    .findLast(({ change }) => change?.byGit);
  const isPopped = stashed && since.some(({ change }) => change?.byGit);
  const changes = new Set(since.map(({ change }) => change));
  return (change) => changes.has(change) || Boolean(isPopped && change.head === stashed.change?.head);
}

/** Each traced step's edits, without those that the commit holds, and without the formatting of uncommitted lines. */
export function uncommittedEdits(
  history: FileHistory,
  tracked: LineHistory,
  trace: Trace,
  { file, head }: Commit,
  read: ReadVersion,
): Map<Step, Edit[]> {
  const since = stepsSinceCommit(history, file, head);
  const afterCommit = new Set(isAsCommitted(since[0]?.before.version, file, read) ? since : []);
  const isAfterCommit = (step?: Step): boolean =>
    step !== undefined && (afterCommit.has(step) || step.change?.head === head);
  const present = new Set(tracked.lines);
  const inCommit = new Set(towardsCommit(tracked, history.now.path, file).after);
  /** The commit's lines, and what formatters have made of them. */
  const ofCommit = new Set(inCommit);
  const isCode = ({ text }: Line): boolean => !isBlank(text);
  const survives = (line: Line): boolean => {
    if (ofCommit.has(line)) return false;
    if (present.has(line)) return true;
    const formatted = trace.formattedBy.get(line);
    return formatted ? formatted.added.some(survives) : isAfterCommit(trace.touchedBy.get(line));
  };
  const uncommittedOf = (edit: Edit, step: Step): Edit[] => {
    const { added, removed, texts, formatting } = edit;
    if (formatting && removed.some(isCode)) {
      if (!removed.filter(isCode).every((line) => ofCommit.has(line))) return [];
      for (const line of added) ofCommit.add(line);
      return [edit];
    }
    if (isAfterCommit(step)) return [edit];
    const code = added.some(isCode) ? added.filter(isCode) : added;
    const isLacking = (line?: Line): boolean =>
      line !== undefined && inCommit.has(line) && !present.has(line);
    if (!code.some((line) => inCommit.has(line)))
      return code.some(survives) || removed.some(isLacking) ? [edit] : [];
    // The commit holds a part of this hunk, as after `git add -p`.
    const rest = {
      ...edit,
      added: added.filter((line) => !inCommit.has(line)),
      removed: removed.filter(isLacking),
      texts: texts.filter((_, index) => isLacking(removed[index])),
      alternatives: undefined,
    };
    return rest.added.some((line) => isCode(line) && survives(line)) || rest.removed.some(isCode)
      ? [rest]
      : [];
  };
  return new Map(
    [...trace.edits].map(([step, edits]) => [step, edits.flatMap((edit) => uncommittedOf(edit, step))]),
  );
}

/**
 * The steps since the file had its committed content. It can have had that more than once: a later return
 * to it counts only if it was written before the commit was made, and is otherwise a discard of work.
 */
export function stepsSinceCommit(
  { steps }: FileHistory,
  committed: Committed | undefined,
  head: string | undefined,
): Step[] {
  const blob = committed && blobOf(committed.version);
  const isCommitted = (version: Version | undefined): boolean => (version && blobOf(version)) === blob;
  const first = steps.findIndex(({ before }) => isCommitted(before.version));
  const reached = steps.findIndex(({ after }) => isCommitted(after.version));
  const written = steps.findLastIndex(
    ({ change, after }) =>
      isCommitted(after.version) && change && !change.byGit && !change.undoes && change.head !== head,
  );
  return steps.slice(Math.max(first < 0 ? reached + 1 : first, written + 1));
}
