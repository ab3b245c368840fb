import { type Change, isLink, modeOf, type Version } from './change.js';
import { contentOf, isStandIn, joinLines, type ReadVersion } from './content.js';
import { type FileHistory, type FileState, isSameState, type Step, versionsIn } from './file-history.js';
import { type Line, type LineState, leftBy, withoutSteps } from './line-history.js';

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
  /** The file's weave, which is built only if it is needed. */
  lines(): Line[];
  /** When only uncommitted work is to go, the lines that the last commit has. */
  committed?: Set<Line>;
}

/** What a file would be without the chosen steps of its history, and with all the others. */
export function revert(history: FileHistory, steps: Step[], facts: ReversalFacts): Reversal {
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last || isSameState(history.now, first.before)) return { kind: 'nothing' };
  const chosen = new Set(steps);
  const others = history.steps.slice(history.steps.indexOf(first)).filter((step) => !chosen.has(step));
  if (others.length === 0 && !facts.committed) return { kind: 'restore', target: first.before };

  const isChosen = (step: Step): boolean => chosen.has(step);
  const lines = facts.lines();
  const rivals = new Set(lines.flatMap((line) => rivalOf(line, isChosen) ?? []));
  const wanted = withoutSteps(lines, isChosen);
  if (facts.committed) keepCommitted(wanted, lines, facts.committed, isChosen);
  const { now } = history;
  const presenceChanged = Boolean(now.version) !== Boolean(last.after.version);
  if (presenceChanged && wanted.size > 0) return conflict(rivals.size > 0 ? rivals : others.slice(-1));
  if (rivals.size > 0) return conflict(rivals);
  if (presenceChanged) return { kind: 'nothing' };

  const texts = lines.filter((line) => (wanted.get(line) ?? line).present).map(({ text }) => text);
  const target = targetOf(history, steps, texts, facts.read);
  if (!target) return conflict(others);
  return !target.merged && isSameState(target, now) ? { kind: 'nothing' } : { kind: 'restore', target };
}

function conflict(steps: Iterable<Step>): Reversal {
  return { kind: 'conflict', by: [...new Set([...steps].map(({ change }) => change))] };
}

/** The step by which somebody else has since changed a line that a chosen step added. */
function rivalOf(line: Line, isChosen: (step: Step) => boolean): Step | undefined {
  const last = line.events.at(-1)?.step;
  if (!last || isChosen(last) || !line.events.some(({ step }) => isChosen(step))) return undefined;
  const left = leftBy(line, isChosen);
  if (!left.present) return undefined;
  if (line.present) return line.writer === left.writer ? undefined : last;
  const undoneAlready = line.events.some(
    ({ step }) => isChosen(step) && last.change?.undoes?.includes(step.change?.id ?? ''),
  );
  return undoneAlready ? undefined : last;
}

/** Leaves committed lines in, and does not bring back the lines that those replaced. */
function keepCommitted(
  wanted: Map<Line, LineState>,
  lines: Line[],
  committed: Set<Line>,
  isChosen: (step: Step) => boolean,
): void {
  const partlyCommitted = new Set<Step>();
  for (const line of lines) {
    if (!committed.has(line) || wanted.get(line)?.present !== false) continue;
    wanted.delete(line);
    for (const { step } of line.events) if (isChosen(step)) partlyCommitted.add(step);
  }
  for (const [line, { present }] of wanted) {
    const replaced = line.events.some(({ step }) => partlyCommitted.has(step));
    if (present && replaced && !committed.has(line)) wanted.delete(line);
  }
}

/** Undefined if the lines cannot make a file, because one of them stands for a whole binary file or link. */
function targetOf(
  history: FileHistory,
  steps: Step[],
  texts: string[],
  read: ReadVersion,
): Target | undefined {
  const { now } = history;
  /** Takes back a property of the file, unless somebody else has set it since. */
  const reverted = <T>(of: (state: FileState) => T | undefined): T | undefined =>
    steps.reduceRight((value, { before, after }) => {
      const [old, fresh] = [of(before), of(after)];
      return value === fresh && old !== undefined ? old : value;
    }, of(now));
  const path = reverted((state) => state.path) ?? now.path;
  const created = !steps[0]?.before.version;
  const mode = reverted(({ version }) => (version && !isLink(version) ? modeOf(version) : undefined));
  if (texts.length === 0 && created) return { path };

  if (texts.some(isStandIn)) {
    const isIt = (version: Version): boolean => contentOf(version, read).lines[0] === texts[0];
    const versions = texts.length === 1 ? versionsIn(history).filter(isIt) : [];
    const version = versions.find((known) => modeOf(known) === mode) ?? versions.at(-1);
    return version ? { path, version } : undefined;
  }
  if (mode === undefined) return undefined;
  const endsInNewline = reverted(({ version }) =>
    version ? contentOf(version, read).endsInNewline : undefined,
  );
  const bytes = joinLines({ lines: texts, endsInNewline: endsInNewline ?? true });
  const unchanged = now.version && modeOf(now.version) === mode && read(now.version)?.equals(bytes);
  return unchanged ? { path, version: now.version } : { path, merged: { mode, bytes } };
}
