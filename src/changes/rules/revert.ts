// What a file would be without some steps of its history: the exact result, or a conflict.
import { ignoringErrors } from '../../lib/errors.js';
import { type Change, isLink, modeOf, type Version } from './change.js';
import { type Commit, isAsCommitted } from './committed.js';
import { contentOf, isPlaceholderLine, joinLines, type ReadVersion } from './content.js';
import {
  type FileHistory,
  type FileState,
  isSameState,
  type Step,
  versionsIn,
  withoutRoundTrips,
} from './file-history.js';
import { LineHistory, type TextsOf } from './line-history.js';
import { Trace, type Traced } from './line-trace.js';
import { withoutEdits } from './line-undo.js';
import { dropsCommitted, traceUncommitted } from './uncommitted-edits.js';

/** What a file should become: a recorded version, merged bytes, or with neither, deleted. */
export interface Target extends FileState {
  merged?: { mode: number; bytes: Buffer };
}

export type Reversal =
  | { kind: 'nothing' }
  | { kind: 'restore'; target: Target }
  /** `by` has undefined for an edit that the record did not see. */
  | { kind: 'conflict'; by: (Change | undefined)[] };

export interface ReversalFacts {
  read: ReadVersion;
  /** Given when only uncommitted work is to go. */
  committed?: Commit;
}

/** What a file would be without the chosen steps of its history, and with all the others. */
export function revert(history: FileHistory, steps: Step[], { read, committed }: ReversalFacts): Reversal {
  const [first, last] = [steps[0], steps.at(-1)];
  const { now } = history;
  if (!first || !last) return { kind: 'nothing' };
  const chosen = new Set(steps);
  const since = history.steps.slice(history.steps.indexOf(first));
  const others = since.filter((step) => !chosen.has(step));
  // The file may be back where it started only because of somebody else's step, and then there is still work to
  // restore.
  const areConsecutive = since[steps.length - 1] === last;
  if (areConsecutive && isSameState(now, first.before)) return { kind: 'nothing' };
  const isAllUncommitted = !committed || isAsCommitted(first.before.version, committed.file, read);
  if (others.length === 0 && isAllUncommitted) return { kind: 'restore', target: first.before };

  const textsOf = ({ version }: FileState): string[] => contentOf(version, read).lines;
  const { tracked, trace, edits } = committed
    ? traceUncommitted(history, first, committed, read)
    : traceAll(withoutRoundTrips(since, steps), textsOf);
  // If the later steps cancel out, restore the old version whole, unless one of them retyped a line and so now owns it.
  const isAsLeft = !committed && areConsecutive && isSameState(now, last.after);
  if (isAsLeft && !others.some((step) => trace.retyped.get(step)?.length))
    return { kind: 'restore', target: first.before };
  const present = textsOf(now);

  let { lines } = tracked;
  for (const step of steps.toReversed()) {
    const lineEnds = lineEndsSince(textsOf(step.after), present);
    const result = withoutEdits(lines, step, edits.get(step) ?? [], trace, lineEnds);
    if ('lines' in result) lines = result.lines;
    else if (!isUndone(step, others)) {
      const rivals = result.rivals.filter((rival) => !chosen.has(rival)).sort((a, b) => a.order - b.order);
      return conflict(rivals.length > 0 ? rivals : others.filter(({ order }) => order > step.order));
    }
  }
  const texts = lines.map(({ text }) => text);
  if (Boolean(now.version) !== Boolean(last.after.version)) {
    const isSame = texts.length === present.length && texts.every((text, index) => text === present[index]);
    return isSame ? { kind: 'nothing' } : conflict(others.slice(-1));
  }
  if (committed && dropsCommitted(history, chosen, texts, committed, read)) return conflict(others);
  const target = targetOf(history, steps, texts, read);
  // In JSON a line's comma depends on the lines after it, so edits of different lines can depend on each other.
  const wasJson = (): boolean => isJson(present) && isJson(textsOf(first.before));
  const breaksJson = now.path.endsWith('.json') && target?.merged && !isJson(texts) && wasJson();
  if (!target || breaksJson) return conflict(others);
  return !target.merged && isSameState(target, now) ? { kind: 'nothing' } : { kind: 'restore', target };
}

function traceAll(steps: Step[], textsOf: TextsOf): Traced {
  const tracked = LineHistory.from((steps[0] as Step).before, textsOf);
  const trace = new Trace();
  for (const step of steps) trace.add(step, tracked.advance(step));
  return { tracked, trace, edits: trace.edits };
}

function isJson(texts: string[]): boolean {
  return ignoringErrors(() => JSON.parse(texts.join('\n'))) !== undefined;
}

function conflict(steps: Step[]): Reversal {
  return { kind: 'conflict', by: [...new Set(steps.map(({ change }) => change))] };
}

/** Whether one of the later steps took this one back, and was not taken back itself. */
function isUndone({ change }: Step, later: Step[]): boolean {
  return later.some((other) => other.change?.undoes?.includes(change?.id ?? '') && !isUndone(other, later));
}

/** If the whole file has been converted to other line ends, converts a line in the same way. */
function lineEndsSince(then: string[], now: string[]): (text: string) => string {
  const isCrlf = (texts: string[]): boolean =>
    2 * texts.filter((text) => text.endsWith('\r')).length > texts.length;
  if (then.length === 0 || isCrlf(then) === isCrlf(now)) return (text) => text;
  const end = isCrlf(now) ? '\r' : '';
  return (text) => (isPlaceholderLine(text) ? text : text.replace(/\r?$/, end));
}

/** Undefined if the lines cannot make a file, because one of them stands for a whole binary file or link. */
function targetOf(
  history: FileHistory,
  steps: Step[],
  texts: string[],
  read: ReadVersion,
): Target | undefined {
  const { now } = history;
  /** Reverts a property such as the name or the mode, unless a later step has changed it again. */
  const reverted = <T>(of: (state: FileState) => T | undefined): T | undefined =>
    steps.reduceRight((value, { before, after }) => {
      const [old, fresh] = [of(before), of(after)];
      return value === fresh && old !== undefined ? old : value;
    }, of(now));
  const path = reverted((state) => state.path) ?? now.path;
  const wasEmpty = ({ before: { version } }: Step): boolean =>
    version !== undefined && contentOf(version, read).lines.length === 0;
  // A later step may have created the file anew, after somebody else had deleted it.
  const created =
    !steps[0]?.before.version || (steps.some(({ before }) => !before.version) && !steps.some(wasEmpty));
  const mode = reverted(({ version }) => (version && !isLink(version) ? modeOf(version) : undefined));
  if (texts.length === 0 && created) return { path };

  if (texts.some(isPlaceholderLine)) {
    const isIt = (version: Version): boolean => contentOf(version, read).lines[0] === texts[0];
    const versions = texts.length === 1 ? versionsIn(history).filter(isIt) : [];
    const version = versions.find((known) => modeOf(known) === mode) ?? versions.at(-1);
    return version ? { path, version } : undefined;
  }
  if (mode === undefined) return undefined;
  const hasBom = reverted(({ version }) => contentOf(version, read).hasBom);
  const missingEnd = reverted(({ version }) => contentOf(version, read).missingEnd);
  const bytes = joinLines({ lines: texts, hasBom, missingEnd });
  const unchanged = now.version && modeOf(now.version) === mode && read(now.version)?.equals(bytes);
  return unchanged ? { path, version: now.version } : { path, merged: { mode, bytes } };
}
