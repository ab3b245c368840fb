// A weave is every line that a file has ever had, in order, with the removed ones left in their places.
// Blame reads the present lines' writers from it. Undo switches lines on and off in it, so it needs no
// context lines, and an edit on the very next line is no conflict.
import type { Change } from './change.js';
import { contentOf, type ReadVersion } from './content.js';
import type { FileHistory, Step } from './file-history.js';
import { matchLines } from './line-diff.js';

export interface LineState {
  present: boolean;
  /** The change that wrote the line. Undefined if it is older than the record, or git brought it. */
  writer?: Change;
}

export interface Line extends LineState {
  text: string;
  /** Each step that added or removed the line, with the state that it found. */
  events: { step: Step; found: LineState }[];
}

export function weave({ steps, now }: FileHistory, read: ReadVersion): Line[] {
  const first = contentOf((steps[0]?.before ?? now).version, read);
  let lines = first.lines.map((text): Line => ({ text, present: true, events: [] }));
  for (const step of steps) {
    const texts = contentOf(step.after.version, read).lines;
    if (!replayUndo(lines, step, texts)) lines = applyStep(lines, step, texts);
  }
  return lines;
}

/** The state that each line would have without the chosen steps, for the lines where that differs. */
export function withoutSteps(lines: Line[], chosen: (step: Step) => boolean): Map<Line, LineState> {
  const wanted = new Map<Line, LineState>();
  for (const line of lines) {
    const found = line.events.find(({ step }) => chosen(step))?.found;
    if (!found || found.present === line.present) continue;
    // A line that one chosen step removed is not brought back over somebody else's later removal of it.
    if (found.present && (leftBy(line, chosen).present || isRemovedAgain(line, chosen))) continue;
    wanted.set(line, found);
  }
  return wanted;
}

/** Whether the line came back after the chosen steps and somebody removed it. A pop or a redo only repeats a removal. */
function isRemovedAgain({ events }: Line, chosen: (step: Step) => boolean): boolean {
  return events
    .slice(events.findLastIndex(({ step }) => chosen(step)) + 1)
    .some(({ found, step: { change } }) => found.present && !change?.byGit && !change?.undoes);
}

/** The state in which the last of the chosen steps left a line that one of them touched. */
export function leftBy(line: Line, chosen: (step: Step) => boolean): LineState {
  return line.events[line.events.findLastIndex(({ step }) => chosen(step)) + 1]?.found ?? line;
}

/** A diff could pair repeated lines otherwise than the undo did, and so hand one to the wrong writer. */
function replayUndo(lines: Line[], step: Step, texts: string[]): boolean {
  const undone = new Set(step.change?.undoes);
  if (undone.size === 0) return false;
  const wanted = withoutSteps(lines, ({ change }) => undone.has(change?.id ?? ''));
  const result = lines.filter((line) => (wanted.get(line) ?? line).present);
  if (result.length !== texts.length || result.some(({ text }, index) => text !== texts[index])) return false;
  for (const [line, state] of wanted) setState(line, step, state);
  return true;
}

function applyStep(lines: Line[], step: Step, texts: string[]): Line[] {
  const positions: number[] = [];
  const present: string[] = [];
  for (let position = 0; position < lines.length; position++) {
    const line = lines[position] as Line;
    if (line.present) positions[present.push(line.text) - 1] = position;
  }
  const matches = matchLines(present, texts);
  const result: Line[] = [];
  let [position, pending] = [0, 0];
  for (let index = 0; index <= texts.length; index++) {
    const kept = index === texts.length ? lines.length : positions[matches[index] ?? -1];
    if (kept === undefined) continue;
    if (position < kept || pending < index)
      replaceRun(lines.slice(position, kept), texts.slice(pending, index), lines[kept], step, result);
    if (kept < lines.length) result.push(lines[kept] as Line);
    [position, pending] = [kept + 1, index + 1];
  }
  return result;
}

/** Between two kept lines: removes `run` and adds `texts`, reusing removed lines that have the same text. */
function replaceRun(run: Line[], texts: string[], next: Line | undefined, step: Step, result: Line[]): void {
  const { change } = step;
  const restores = Boolean(change?.byGit || change?.undoes);
  const add = (line: Line): Line => {
    setState(line, step, { present: true, writer: restores ? line.writer : change });
    return line;
  };
  const removed = run.filter(({ present }) => !present);
  const matches = matchLines(
    removed.map(({ text }) => text),
    texts,
  );
  let [position, pending] = [0, 0];
  for (let index = 0; index <= texts.length; index++) {
    const reused = removed[matches[index] ?? -1];
    if (!reused && index < texts.length) continue;
    const end = reused ? run.indexOf(reused, position) : run.length;
    const old = run.slice(position, end);
    const fresh = texts.slice(pending, index).map((text) => add({ text, present: false, events: [] }));
    for (const line of interleave(old, fresh, reused ?? next)) result.push(line);
    for (const line of old) if (line.present) setState(line, step, { present: false, writer: line.writer });
    if (reused) result.push(add(reused));
    [position, pending] = [end + 1, index + 1];
  }
}

/** Puts each new line right after the one that it replaces, so that either can later stand in the other's place. */
function interleave(old: Line[], fresh: Line[], next: Line | undefined): Line[] {
  const last = old.findLastIndex(({ present }) => present);
  if (last < 0) {
    // Lines that replace none go before whatever the next line replaced.
    const at = old.findIndex(({ events }) => next?.events.some(({ step }) => step === events.at(-1)?.step));
    return at < 0 ? old.concat(fresh) : old.slice(0, at).concat(fresh, old.slice(at));
  }
  let placed = 0;
  return old.flatMap((line, index) => {
    if (index === last) return [line].concat(fresh.slice(placed));
    return line.present && placed < fresh.length - 1 ? [line, fresh[placed++] as Line] : [line];
  });
}

function setState(line: Line, step: Step, { present, writer }: LineState): void {
  line.events.push({ step, found: { present: line.present, writer: line.writer } });
  line.present = present;
  line.writer = writer;
}
