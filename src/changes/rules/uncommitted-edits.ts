// Narrows a file's edits to those that its commit lacks, for an undo that must leave committed work alone.
import { tally } from '../../lib/lists.js';
import { indentOf, isSignificant, isWhole } from './blocks.js';
import {
  type Commit,
  committedTexts,
  diffToCommit,
  isAsCommitted,
  stashedBefore,
  stepsSinceCommit,
  uncommittedSteps,
} from './committed.js';
import { contentOf, type ReadVersion, withoutCr } from './content.js';
import { type FileHistory, type FileState, type Step, withoutRoundTrips } from './file-history.js';
import { authorOf, type Line, LineHistory } from './line-history.js';
import { type Edit, nonBlank, Trace, type Traced } from './line-trace.js';

/**
 * Traces a file from `first` on. The edits leave out what the commit holds, and the formatting of uncommitted
 * lines, which goes with those lines.
 */
export function traceUncommitted(
  history: FileHistory,
  first: Step,
  commit: Commit,
  read: ReadVersion,
): Traced {
  const { file, head } = commit;
  const since = stepsSinceCommit(history, file, head);
  const afterCommit = new Set(isAsCommitted(since[0]?.before.version, file, read) ? since : []);
  const [earliest = first] = uncommittedSteps(history, commit);
  const start = earliest.order < first.order ? earliest : first;
  const tracked = LineHistory.from(start.before, ({ version }) => contentOf(version, read).lines);
  const trace = new Trace();
  let committedLines: Line[] | undefined;
  const steps = history.steps.slice(history.steps.indexOf(start));
  for (const step of withoutRoundTrips(steps, since.slice(0, 1))) {
    if (afterCommit.has(step)) committedLines ??= tracked.lines;
    trace.add(step, tracked.advance(step));
  }
  // A commit of only a part of the file was never on disk, so its lines must be found by a diff.
  const inCommit = new Set(committedLines ?? diffToCommit(tracked, history.now.path, file).after);
  const stashed = new Set(stashedBefore(history, since, (stash) => isPoppedAmong(since, stash, trace)));
  const present = new Set(tracked.lines);
  // The commit's lines, and what formatters have made of them.
  const ofCommit = new Set(inCommit);
  const formatsCommitted = ({ removed }: Edit): boolean =>
    nonBlank(removed).every((line) => ofCommit.has(line));
  for (const edit of [...trace.edits.values()].flat())
    if (edit.formatting && formatsCommitted(edit))
      for (const line of nonBlank(edit.added)) ofCommit.add(line);
  const lackingTexts = new Set([...inCommit].filter((line) => !present.has(line)).map(({ text }) => text));
  // The lines that later uncommitted edits have removed.
  const superseded = new Set<Line>();
  const formsOf = (line: Line): Line[] => [
    line,
    ...(trace.formattedBy.get(line)?.added.flatMap(formsOf) ?? []),
  ];
  const isHeld = (line: Line): boolean => formsOf(line).some((form) => ofCommit.has(form));
  const survives = (line: Line): boolean =>
    !isHeld(line) && formsOf(line).some((form) => present.has(form) || superseded.has(form));
  const isLacking = (line?: Line): boolean =>
    line !== undefined && ofCommit.has(line) && !formsOf(line).some((form) => present.has(form));

  const uncommittedOf = (edit: Edit, step: Step): Edit[] => {
    const { added, removed, texts } = edit;
    const isAfterCommit = afterCommit.has(step) || step.change?.head === head;
    if (edit.formatting && nonBlank(removed).length > 0)
      return formatsCommitted(edit) && (isAfterCommit || !added.some((line) => inCommit.has(line)))
        ? [edit]
        : [];
    if (isAfterCommit || (stashed.has(step) && committedLines)) return [edit];
    // Only the lines with new text can show whether the commit contains the edit.
    const old = new Set(texts);
    const fresh = added.filter(({ text }) => !old.has(text));
    const significant = fresh.filter(({ text }) => isSignificant(text));
    const distinctive = significant.length > 0 ? significant : fresh;
    // A stash can bring committed lines back without their being recognised, so their text counts too.
    const mayBeCommitted = (line: Line): boolean => !present.has(line) && lackingTexts.has(line.text);
    // Matching text does not prove that the commit has the edit, so mark it uncertain if an undo would affect its
    // lines.
    if (!stashed.has(step) && distinctive.length > 0 && distinctive.every(mayBeCommitted))
      return distinctive.some(survives) ? [{ ...edit, isUncertain: true }] : [];
    if (!distinctive.some(isHeld))
      return stashed.has(step) || distinctive.some(survives) || removed.some(isLacking) ? [edit] : [];
    if (!distinctive.some(survives) && !nonBlank(removed).some(isLacking)) return [];
    // The commit holds a part of this hunk, as after `git add -p`.
    const rest = { added: added.filter((line) => !isHeld(line)), removed: removed.filter(isLacking) };
    const isUncertain = !Object.values(rest).every((lines) => isWhole(lines.map(({ text }) => text)));
    const lacking = texts.filter((_, index) => isLacking(removed[index]));
    return [{ ...edit, ...rest, texts: lacking, alternatives: undefined, isUncertain }];
  };
  const kept = new Map<Step, Edit[]>();
  for (const [step, edits] of [...trace.edits].reverse()) {
    const own = edits.flatMap((edit) => uncommittedOf(edit, step));
    kept.set(step, own);
    if (authorOf(step)) for (const line of own.flatMap(({ removed }) => removed)) superseded.add(line);
  }
  return { tracked, trace, edits: kept };
}

/** Whether one of the steps in `since` popped this stash. */
function isPoppedAmong(since: Step[], stash: Step, trace: Trace): boolean {
  const pop = trace.firstToReverse(stash);
  if (!pop || since.includes(pop)) return pop !== undefined;
  // Work that was popped earlier must have been stashed again before the next commit.
  const again = trace.firstToReverse(pop);
  if (!again || since.includes(again) || again.change?.head !== pop.change?.head) return false;
  return isPoppedAmong(since, again, trace);
}

/**
 * Whether an undo of uncommitted steps would remove a committed line from its block. It compares texts only, so it is a
 * safety net for when a diff confused two identical lines. A line that another step had removed may be removed again.
 */
export function dropsCommitted(
  history: FileHistory,
  chosen: Set<Step>,
  result: string[],
  commit: Commit,
  read: ReadVersion,
): boolean {
  const countsOf = ({ version }: FileState) => countByBlock(contentOf(version, read).lines);
  const [present, left] = [countsOf(history.now), countByBlock(result)];
  const lost = new Set<string>();
  for (const [key, count] of countByBlock(committedTexts(commit.file)))
    if ((left.get(key) ?? 0) < Math.min(count, present.get(key) ?? 0)) lost.add(key);
  for (const step of lost.size > 0 ? uncommittedSteps(history, commit) : []) {
    if (chosen.has(step) || step.change?.byGit) continue;
    const [before, after] = [countsOf(step.before), countsOf(step.after)];
    for (const key of lost) if ((after.get(key) ?? 0) < (before.get(key) ?? 0)) lost.delete(key);
  }
  return lost.size > 0;
}

/** How often each significant line occurs under each line that opens a block. */
function countByBlock(texts: string[]): Map<string, number> {
  const openers: string[] = [];
  const withOpener = (text: string): string => {
    while (openers.length > 0 && indentOf(openers.at(-1) ?? '') >= indentOf(text)) openers.pop();
    openers.push(text);
    return `${openers.at(-2) ?? ''}\n${text}`;
  };
  return tally(texts.filter(isSignificant).map(withoutCr).map(withOpener));
}
