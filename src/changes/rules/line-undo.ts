// Takes steps out of a file's lines, hunk by hunk. A hunk is found by the identity of its lines and never by their
// text. Blank lines have no identity that a diff could be trusted with, so they are counted instead.
import {
  continuesAbove,
  extendsLast,
  haveSameShape,
  indentOf,
  isAnnotation,
  isBlank,
  isWhole,
  skipBlanks,
} from './blocks.js';
import type { Step } from './file-history.js';
import type { Line } from './line-history.js';
import { type Edit, type Neighbour, nonBlank, type Trace, textsOf } from './line-trace.js';

interface Splice {
  start: number;
  end: number;
  lines: Line[];
}

/** What stands in an undo's way: lines that have gone, and lines that have come. */
interface Obstacle {
  lines: (Line | undefined)[];
}

/**
 * The lines without these edits of one step, or else the later steps that are in the way. `withLineEnd` is
 * applied to each line that is put back.
 */
export function withoutEdits(
  lines: Line[],
  step: Step,
  edits: Edit[],
  trace: Trace,
  withLineEnd: (text: string) => string,
): { lines: Line[] } | { rivals: Step[] } {
  const file = new Placer(lines, step, edits, trace);
  const splices: Splice[] = [];
  const obstacles: Obstacle[] = [];
  for (const edit of edits) {
    const found = file.place(edit);
    if (found === NOTHING) continue;
    if ('start' in found) splices.push(found);
    else obstacles.push(found);
    for (const [index, line] of edit.removed.entries()) line.text = withLineEnd(edit.texts[index] ?? '');
  }
  splices.sort((a, b) => a.start - b.start || a.end - b.end);
  const overlap = splices.some(({ start }, index) => start < (splices[index - 1]?.end ?? 0));
  if (overlap || obstacles.length > 0) {
    const inTheWay = obstacles.flatMap((obstacle) => obstacle.lines);
    const steps = inTheWay.flatMap((line) => (line && file.lastToTouch(line)) ?? []);
    return { rivals: [...new Set(steps)].filter(({ order }) => order > step.order) };
  }
  if (edits.length > 0) trace.retyped.delete(step);
  const parts = splices.flatMap((splice, index) => [
    lines.slice(splices[index - 1]?.end ?? 0, splice.start),
    splice.lines,
  ]);
  return { lines: [...parts, lines.slice(splices.at(-1)?.end ?? 0)].flat() };
}

const NOTHING: Splice = { start: 0, end: 0, lines: [] };

/** Finds where the edits of one step now are. */
class Placer {
  private readonly indexes = new Map<Line, number>();
  private readonly ownAdded: Set<Line>;
  private readonly ownRemoved: Set<Line>;
  private readonly retypedSince: Set<Line>;

  constructor(
    private readonly lines: Line[],
    private readonly step: Step,
    edits: Edit[],
    private readonly trace: Trace,
  ) {
    for (const [index, line] of lines.entries()) this.indexes.set(line, index);
    this.ownAdded = new Set(edits.flatMap(({ added }) => added));
    this.ownRemoved = new Set(edits.flatMap(({ removed }) => removed));
    this.retypedSince = new Set(
      [...trace.retyped].flatMap(([{ order }, own]) => (order > step.order ? own : [])),
    );
  }

  place(edit: Edit): Splice | Obstacle {
    if (edit.isUncertain) return { lines: [] };
    const found = this.placeAt(edit);
    if ('start' in found) return found;
    const others = (edit.alternatives ?? []).map((other) => this.placeAt(other));
    return others.find((other) => 'start' in other && other !== NOTHING) ?? found;
  }

  /**
   * The last step that added or removed this line. Formatting never blocks an undo, so it follows the line through any
   * reformatting.
   */
  lastToTouch(line: Line): Step | undefined {
    const became = this.indexes.has(line) ? undefined : this.trace.formattedBy.get(line)?.added;
    const gone = became?.find((other) => !this.indexes.has(other));
    return gone ? this.lastToTouch(gone) : this.trace.touchedBy.get(line);
  }

  private placeAt(edit: Edit): Splice | Obstacle {
    const [added, removed] = [nonBlank(edit.added), nonBlank(edit.removed)];
    const [above, below] = [this.indexOf(edit.above, -1), this.indexOf(edit.below, 1)];
    const between =
      above !== undefined && below !== undefined && above < below
        ? this.lines.slice(above + 1, below)
        : undefined;
    const standing = this.asFormatted(added);
    const isBack =
      between &&
      textsOf(between.filter(({ text }) => !isBlank(text))).join('\n') === textsOf(removed).join('\n');
    const isMove = added.some((line) => this.ownRemoved.has(line));
    const isGone = standing.every((line) => !this.indexes.has(line));
    if (isBack && isGone && !isMove && added.length + removed.length > 0) return NOTHING;

    const around = [edit.above.line, edit.below.line];
    if (isMove && this.anyMoved([...around, ...added])) return { lines: [...around, ...added] };
    const own = new Set(standing);
    const isElsewhere = (now: Line): boolean => this.indexes.has(now) && !own.has(now);
    const elsewhere = removed.filter(
      (line) => !this.ownAdded.has(line) && this.asFormatted([line]).some(isElsewhere),
    );
    if (elsewhere.length > 0) return { lines: elsewhere };
    if (added.length === 0) return this.putBack(edit, above, below);
    const missing = [
      ...standing.filter((line) => !this.indexes.has(line)),
      ...[...added, ...standing].filter((line) => this.retypedSince.has(line)),
    ];
    if (missing.length > 0) return { lines: missing };
    const start = this.indexes.get(standing[0] as Line) ?? 0;
    const end = (this.indexes.get(standing.at(-1) as Line) ?? 0) + 1;
    const present = nonBlank(this.lines.slice(start, end));
    if (present.length !== standing.length || present.some((line, index) => line !== standing[index]))
      return this.lineByLine(edit, start, end) ?? { lines: [...present, ...standing] };
    return this.dependents(edit, start, end, above, below) ?? this.replace(edit, start, end);
  }

  /**
   * These lines after any later reformatting. A line that was joined with one outside this set is returned unchanged.
   */
  private asFormatted(lines: Line[]): Line[] {
    const all = new Set(lines);
    const seen = new Set<Edit>();
    const next = lines.flatMap((line) => {
      const edit = this.indexes.has(line) ? undefined : this.trace.formattedBy.get(line);
      if (edit && seen.has(edit)) return [];
      if (!edit || !nonBlank(edit.removed).every((other) => all.has(other))) return line;
      seen.add(edit);
      return nonBlank(edit.added);
    });
    return seen.size > 0 ? this.asFormatted(next) : lines;
  }

  /** Where a neighbour now stands, if it does. The edges of the file are at -1 and at its length. */
  private indexOf({ line }: Pick<Neighbour, 'line'>, side: 1 | -1): number | undefined {
    if (!line) return side < 0 ? -1 : this.lines.length;
    const edit = this.trace.formattedBy.get(line);
    if (this.indexes.has(line) || !edit) return this.indexes.get(line);
    const facing = (lines: Line[]): Line | undefined => nonBlank(lines).at(side < 0 ? -1 : 0);
    return facing(edit.removed) === line ? this.indexOf({ line: facing(edit.added) }, side) : undefined;
  }

  /** Like `indexOf`, but a line that was edited in place counts as standing. */
  private successorOf({ line }: Pick<Neighbour, 'line'>, side: 1 | -1): number | undefined {
    const seen = new Set<Line>();
    for (let next = line; next && !seen.has(next); next = this.trace.rewrittenAs.get(next)) {
      const index = this.indexOf({ line: next }, side);
      if (index !== undefined) return index;
      seen.add(next);
    }
    return line ? undefined : this.indexOf({}, side);
  }

  private anyMoved(lines: (Line | undefined)[], moves = [this.trace.movedBy, this.trace.passedBy]): boolean {
    const forms = lines.flatMap((line) => (line ? [line, ...this.asFormatted([line])] : []));
    return forms.some((line) => moves.some((by) => (by.get(line)?.order ?? -1) > this.step.order));
  }

  private skip(start: number, by: 1 | -1): number {
    return skipBlanks((index) => this.lines[index]?.text, start, by);
  }

  /**
   * Reverts lines one by one, leaving any that were inserted between them. This is safe only for complete statements at
   * one indentation that were each edited in place.
   */
  private lineByLine({ removed, added }: Edit, start: number, end: number): Splice | undefined {
    const present = this.lines.slice(start, end);
    const own = new Set(added);
    const [first = ''] = textsOf(added);
    const isFlat = textsOf([...removed, ...present]).every(
      (text) => haveSameShape([text], [first]) && isWhole([text]),
    );
    const inOrder = present.filter((line) => own.has(line));
    if (!isFlat || removed.length !== added.length || added.some((line, index) => line !== inOrder[index]))
      return undefined;
    let next = 0;
    return { start, end, lines: present.map((line) => (own.has(line) ? (removed[next++] as Line) : line)) };
  }

  /** Later edits next to a hunk that would make no sense without it. */
  private dependents(
    edit: Edit,
    start: number,
    end: number,
    above?: number,
    below?: number,
  ): Obstacle | undefined {
    const [added, removed] = [
      textsOf(nonBlank(this.lines.slice(start, end))),
      textsOf(nonBlank(edit.removed)),
    ];
    const [up, down] = [this.skip(start - 1, -1), this.skip(end, 1)];
    if ((up === above && down === below) || edit.formatting) return undefined;
    const [previous, next] = [this.lines[up], this.lines[down]];
    const isNewAbove = up !== this.successorOf(edit.above, -1);
    const isNewBelow = down !== this.successorOf(edit.below, 1);
    const obstacle = { lines: [previous, next, edit.above.line, edit.below.line, ...edit.added] };
    // Lines that moved without their neighbours may be identical lines from elsewhere, and not the hunk's own.
    if (isNewAbove && isNewBelow && this.anyMoved(edit.added, [this.trace.movedBy])) return obstacle;
    // After a move, it is ambiguous whether the restored lines belong at the old position or the new one.
    const isMove = edit.added.some((line) => this.ownRemoved.has(line));
    if ((isNewAbove || isNewBelow) && (isMove || (removed.length > 0 && this.anyMoved(obstacle.lines))))
      return obstacle;
    if (haveSameShape(textsOf(nonBlank(edit.added)), removed)) return undefined;
    // An incomplete construct can be restored only next to the lines that it was next to before.
    const isPart = !isWhole(added) || !isWhole(removed);
    if (isPart && (isNewAbove || isNewBelow) && !haveSameShape(added.slice(-1), removed.slice(-1)))
      return obstacle;
    const indent = indentOf(added[0] ?? '');
    if (!isPart && isNewBelow && next && extendsLast(added, next.text)) return obstacle;
    if (removed.length > 0 || !previous) return undefined;
    const describesIt =
      isNewAbove && up === start - 1 && isAnnotation(previous.text) && !added.every(isAnnotation);
    const emptiesBlock =
      /:\s*$/.test(previous.text) &&
      indentOf(next?.text ?? '') <= indentOf(previous.text) &&
      indent > indentOf(previous.text);
    return describesIt || emptiesBlock ? obstacle : undefined;
  }

  /**
   * Replaces a hunk's added lines with its removed ones. Its surrounding blank lines go too, taken from the other side
   * if they are no longer on their own.
   */
  private replace({ added, removed }: Edit, start: number, end: number): Splice {
    const [leading, trailing] = marginsOf(added);
    const [above, below] = [start - 1 - this.skip(start - 1, -1), this.skip(end, 1) - end];
    const spare = removed.length === 0;
    const up = Math.min(above, leading + (spare ? Math.max(0, trailing - below) : 0));
    const down = Math.min(below, trailing + (spare ? leading - Math.min(leading, up) : 0));
    return { start: start - up, end: end + down, lines: removed };
  }

  /** Puts back what an edit removed without adding any code. That needs one of its neighbours. */
  private putBack(edit: Edit, above?: number, below?: number): Splice | Obstacle {
    const [top, bottom] = [this.successorOf(edit.above, -1), this.successorOf(edit.below, 1)];
    const between =
      top !== undefined && bottom !== undefined ? nonBlank(this.lines.slice(top + 1, bottom)) : undefined;
    const obstacle = { lines: [edit.above.line, edit.below.line, ...(between ?? [])] };
    const removed = textsOf(nonBlank(edit.removed));
    if (removed.length === 0) return this.respace(edit, top, bottom) ?? obstacle;
    if (top !== undefined && bottom !== undefined && top >= bottom) return obstacle;
    if (between?.length === 0 && top !== undefined)
      return above === undefined && below === undefined ? obstacle : this.insert(edit, top, 1);

    const isMove = edit.removed.some((line) => this.ownAdded.has(line));
    const areWhole = isWhole(removed) && isWhole(textsOf(between ?? []));
    if (isMove || !areWhole || this.anyMoved(obstacle.lines)) return obstacle;
    const indent = indentOf(removed[0] ?? '');
    // Insert next to a neighbour, but never between another line and its body, its comment or its `else`.
    const fitsBetween = (up: number, down: number): boolean => {
      const [previous, next] = [this.lines[up]?.text ?? '', this.lines[down]?.text ?? ''];
      const needsOldAbove =
        indentOf(previous) < indent || isAnnotation(previous) || continuesAbove(removed[0] ?? '');
      const needsOldBelow = isAnnotation(removed.at(-1) ?? '');
      if ((needsOldAbove && up !== top) || (needsOldBelow && down !== bottom)) return false;
      return !extendsLast(removed, next);
    };
    if (edit.above.line && above !== undefined && fitsBetween(above, this.skip(above + 1, 1)))
      return this.insert(edit, above, 1);
    // A less indented line is no anchor for the block that the lines were in, unless it closes that block.
    const next = edit.below.line?.text;
    const isInBlock = between?.every(({ text }) => indentOf(text) >= indent);
    const isAnchor = next !== undefined && (isInBlock || indentOf(next) >= indent || continuesAbove(next));
    if (isAnchor && below !== undefined && fitsBetween(this.skip(below - 1, -1), below))
      return this.insert(edit, below, -1);
    return obstacle;
  }

  /** Puts an edit's removed lines below (1) or above (-1) a neighbour, as far from it as they were. */
  private insert({ removed, added, above, below }: Edit, neighbour: number, by: 1 | -1): Splice {
    const available = Math.abs(this.skip(neighbour + by, by) - neighbour) - 1;
    const wanted = (by > 0 ? above : below).blanks;
    const skipped = Math.min(wanted, available);
    const taken = Math.min(added.length, available - skipped);
    // If blank lines are missing on the neighbour's side, move them there from the other end of the block.
    const turned = Math.min(wanted - skipped, marginsOf(removed)[by > 0 ? 1 : 0]);
    const cut = by > 0 ? removed.length - turned : turned;
    const lines = [...removed.slice(cut), ...removed.slice(0, cut)];
    const start = by > 0 ? neighbour + 1 + skipped : neighbour - skipped - taken;
    return { start, end: start + taken, lines };
  }

  /** Takes back an edit of blank lines alone, if they are still as it left them. */
  private respace(edit: Edit, top?: number, bottom?: number): Splice | undefined {
    const { above, below, added, removed } = edit;
    const left = above.blanks + added.length + below.blanks;
    const counts = [
      top === undefined ? undefined : this.skip(top + 1, 1) - top - 1,
      bottom === undefined ? undefined : bottom - this.skip(bottom - 1, -1) - 1,
    ];
    if (top !== undefined && counts[0] === left) return this.insert(edit, top, 1);
    if (bottom !== undefined && counts[1] === left) return this.insert(edit, bottom, -1);
    const isBack = counts.includes(left - added.length + removed.length);
    return isBack || (removed.length === 0 && !added.some((line) => this.indexes.has(line)))
      ? NOTHING
      : undefined;
  }
}

/** How many blank lines there are before and after the others. */
function marginsOf(lines: Line[]): [number, number] {
  const isCode = ({ text }: Line): boolean => !isBlank(text);
  return lines.some(isCode)
    ? [lines.findIndex(isCode), lines.length - 1 - lines.findLastIndex(isCode)]
    : [0, 0];
}
