// What each step did to a file, by the identity of the lines that it added, removed, moved and formatted.
import { haveSameShape, indentOf, isBlank, skipBlanks } from './blocks.js';
import type { Step } from './file-history.js';
import type { Effect, Line, LineHistory } from './line-history.js';
import type { Hunk } from './line-hunks.js';

/** The nearest line on one side of a hunk that is not blank. Undefined at the edge of the file. */
export interface Neighbour {
  line?: Line;
  /** How many blank lines lay between. */
  blanks: number;
}

/** One hunk, by its lines. */
export interface Edit {
  removed: Line[];
  /** The exact text that each removed line had. */
  texts: string[];
  added: Line[];
  above: Neighbour;
  below: Neighbour;
  formatting?: boolean;
  /** The same hunk at the other places where it fits. */
  alternatives?: Edit[];
  /** The commit contains an inseparable part of this edit, or possibly all of it, so undoing it is a conflict. */
  isUncertain?: boolean;
}

export const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);
export const nonBlank = (lines: Line[]): Line[] => lines.filter(({ text }) => !isBlank(text));

/** What each step since some version did. */
export class Trace {
  readonly edits = new Map<Step, Edit[]>();
  /** The latest step that added or removed each line. */
  readonly touchedBy = new Map<Line, Step>();
  /** The latest step that moved each line. */
  readonly movedBy = new Map<Line, Step>();
  /** The latest step that moved a block past each line. That is equivalent to moving the line itself. */
  readonly passedBy = new Map<Line, Step>();
  readonly formattedBy = new Map<Line, Edit>();
  /** The line that an edit put in each one's exact place. */
  readonly rewrittenAs = new Map<Line, Line>();
  /** The removed lines that each step wrote again. They are its own work, which an undo of an earlier step must leave. */
  readonly retyped = new Map<Step, Line[]>();

  /** The first later step by which git brought back a line that this one removed, or removed one that it added. */
  firstToReverse(step: Step): Step | undefined {
    const linesOf = (edits: Edit[] = []): Line[] =>
      nonBlank(edits.flatMap(({ added, removed }) => [...added, ...removed]));
    const own = new Set(linesOf(this.edits.get(step)));
    const isReverse = ([other, edits]: [Step, Edit[]]): boolean =>
      other.order > step.order &&
      Boolean(other.change?.byGit) &&
      linesOf(edits).some((line) => own.has(line));
    return [...this.edits].find(isReverse)?.[0];
  }

  add(step: Step, { hunks, before, after, old }: Effect): void {
    const editAt = ({ start, end, from, to, formatting }: Hunk, by = 0): Edit => ({
      removed: before.slice(start + by, end + by),
      texts: old.slice(start + by, end + by),
      added: after.slice(from + by, to + by),
      above: neighbourOf(after, from + by - 1, -1),
      below: neighbourOf(after, to + by, 1),
      formatting,
    });
    const edits = hunks.map((hunk) => ({
      ...editAt(hunk),
      alternatives:
        hunk.start === hunk.end ? hunk.slides?.map((by) => editAt(hunk, by)).reverse() : undefined,
    }));
    this.edits.set(step, edits);
    for (const edit of edits) {
      // Pair old and new lines only if they are all at one indentation. The lines of a rewritten nested block are not
      // paired.
      const isFlat = new Set(textsOf(edit.removed).map(indentOf)).size === 1;
      const isInPlace = isFlat && haveSameShape(textsOf(edit.removed), textsOf(edit.added));
      for (const [index, line] of edit.removed.entries()) {
        this.touchedBy.set(line, step);
        for (const moves of edit.formatting ? [this.movedBy, this.passedBy] : []) {
          const mover = moves.get(line);
          if (mover) for (const formatted of edit.added) moves.set(formatted, mover);
        }
        if (edit.formatting) this.formattedBy.set(line, edit);
        else this.formattedBy.delete(line);
        if (isInPlace && !edit.formatting) this.rewrittenAs.set(line, edit.added[index] as Line);
        else this.rewrittenAs.delete(line);
      }
    }
    const isRetyped = (line: Line): boolean => this.touchedBy.has(line) && line.origin.writer === step.change;
    if (step.change) this.retyped.set(step, nonBlank(edits.flatMap(({ added }) => added.filter(isRetyped))));
    const isMoved = (line: Line): boolean => this.touchedBy.has(line) && line.origin.arranger === step.change;
    const moved = new Set(edits.flatMap(({ added }) => added.filter(isMoved)));
    for (const line of moved) this.movedBy.set(line, step);
    for (const { added, removed, above, below } of edits) {
      if (added.some((line) => moved.has(line)) || removed.some((line) => moved.has(line)))
        for (const { line } of [above, below]) if (line) this.passedBy.set(line, step);
      for (const line of added) {
        this.touchedBy.set(line, step);
        this.formattedBy.delete(line);
      }
    }
  }
}

/** A file's present lines, how they came about, and the edits of each step that an undo may take back. */
export interface Traced {
  tracked: LineHistory;
  trace: Trace;
  edits: Map<Step, Edit[]>;
}

function neighbourOf(lines: Line[], start: number, by: 1 | -1): Neighbour {
  const at = skipBlanks((index) => lines[index]?.text, start, by);
  return { line: lines[at], blanks: Math.abs(at - start) };
}
