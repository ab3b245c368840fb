// Follows a file's lines from one version to the next. A line stays the same object for as long as it stands,
// moves or comes back, and undo relies on that identity. Blame and protection rely on its origin.
import { isBlank, scopeOf } from './blocks.js';
import type { Change } from './change.js';
import { areContentsMissing, isPlaceholderLine } from './content.js';
import { type FileState, isReverseOf, type Step } from './file-history.js';
import { Formatting } from './formatting.js';
import { matchLines } from './line-diff.js';
import { type Hunk, hunksBetween, reversed } from './line-hunks.js';
import { findReturns, keyOf, type Removal, type Return, withinLimits } from './line-returns.js';

/** Shared between lines, and never changed. */
export interface Origin {
  /** Undefined if the line is older than the record, or git brought it. */
  writer?: Change;
  /** For each other author whose text the line descends from, the latest change that wrote such text. */
  contributors: readonly Change[];
  /** The latest change that formatted or moved the line since it was written. */
  arranger?: Change;
  /**
   * For a restored line, the change that had removed it. If git removes it again, as `stash pop` does, that change
   * keeps the credit.
   */
  remover?: Change;
}

export interface Line {
  text: string;
  origin: Origin;
}

/** What a step did: its hunks, and the lines of the two versions that they lie between. */
export interface Effect {
  hunks: Hunk[];
  before: Line[];
  after: Line[];
  /** The texts of `before`. A line that comes back later may do so with another line end. */
  old: string[];
}

const NO_ORIGIN: Origin = { contributors: [] };

/** Gives the lines of any version in a file's history. */
export type TextsOf = (state: FileState) => string[];

export class LineHistory {
  constructor(
    private readonly textsOf: TextsOf,
    public lines: Line[],
    /** Blocks that were removed and have not come back, oldest first. */
    public removals: Removal[] = [],
  ) {}

  /** Begins with lines that have no writer, and goes through `steps`. */
  static from(first: FileState, textsOf: TextsOf, steps: Step[] = []): LineHistory {
    const lines = textsOf(first).map((text) => ({ text, origin: NO_ORIGIN }));
    const history = new LineHistory(textsOf, lines);
    for (const step of steps) history.advance(step);
    return history;
  }

  /** Goes on to the version that `step` made. */
  advance(step: Step, texts = this.textsOf(step.after)): Effect {
    const before = this.lines;
    const old = before.map(({ text }) => text);
    const byEditTool = isByEditTool(step.change);
    // Diffing in reverse can give different hunks, so a step that exactly reverses an earlier one reuses that one's
    // hunks.
    const mirror = byEditTool
      ? undefined
      : this.removals.findLast((removal) => isReverseOf(step, removal.step))?.step;
    const hunks = mirror ? hunksOf(mirror, texts, old).map(reversed) : hunksOf(step, old, texts);
    const removed = hunks
      .filter(({ start, end }) => start < end)
      .map((hunk) => removalOf(step, hunk, before, old));
    const arrival = { step, hunks, old, texts, mirror, textsOf: this.textsOf };
    const returns = findReturns(arrival, this.removals, removed);
    // If the previous version's contents were not stored, it is unknown which lines are new, so none gets a writer.
    const isUnknown = areContentsMissing(old) && !isPlaceholderLine(texts[0] ?? '');
    const origins = new Origins(
      isUnknown ? undefined : authorOf(step),
      byEditTool ? undefined : new Formatting(step.after.path, old, texts),
    );

    const after: Line[] = [];
    let next = 0;
    for (const hunk of hunks) {
      while (next < hunk.start) after.push(before[next++] as Line);
      for (const origin of origins.of(hunk, before, texts)) {
        const text = texts[after.length] as string;
        const back = returns.get(after.length);
        if (back) after.push(Object.assign(back.line, { text, origin: origins.returned(back, origin) }));
        else after.push({ text, origin });
      }
      next = hunk.end;
    }
    while (next < before.length) after.push(before[next++] as Line);
    this.lines = after;
    const returned = new Set([...returns.values()].map(({ line }) => line));
    this.removals = withinLimits(this.removals, removed, returned);
    return { hunks, before, after, old };
  }

  /**
   * Simulates a checkout of another version, such as the committed one, without advancing this history. Lines that the
   * file has or once had keep their identity.
   */
  linesOf(path: string, texts: string[]): Effect {
    const change: Change = { id: '', at: '', certainty: 'outside', byGit: true, files: [] };
    const step = { change, order: Infinity, before: { path }, after: { path } };
    return new LineHistory(this.textsOf, this.lines, this.removals).advance(step, texts);
  }
}

function hunksOf({ change, after, hunks }: Step, old: string[], texts: string[]): Hunk[] {
  const stated = hunks?.map(([start, removed, from, added]) => ({
    start,
    end: start + removed,
    from,
    to: from + added,
  }));
  return hunksBetween(old, texts, { path: after.path, byEditTool: isByEditTool(change), stated });
}

/** The change whose own work a step is. What git or an undo puts in place is nobody's. */
export function authorOf({ change }: Step): Change | undefined {
  return change?.byGit || change?.undoes ? undefined : change;
}

/** Format 1 did not mark an edit tool's changes, but named the tool. */
function isByEditTool(change: Change | undefined): boolean {
  if (change?.certainty !== 'named' || change.byGit || change.undoes) return false;
  return change.byEditTool ?? /edit|write|patch|replace|create/i.test(change.tool ?? '');
}

function removalOf(step: Step, hunk: Hunk, before: Line[], old: string[]): Removal {
  const { start, end, from, to, formatting } = hunk;
  const lines = before.slice(start, end);
  return {
    step,
    start,
    lines,
    keys: lines.map(({ text }) => keyOf(text)),
    around: [keyOf(before[start - 1]?.text ?? ''), keyOf(before[end]?.text ?? '')],
    scope: keyOf(scopeOf(old, start)),
    kind: formatting ? 'formatted' : from < to ? 'replaced' : 'removed',
  };
}

/** Works out the origins of one step's new lines. Equal origins are one object, which keeps a checkpoint small. */
class Origins {
  private readonly rearranged = new Map<Origin, Origin>();
  private readonly restored = new Map<Origin, Origin>();
  private readonly written = new Map<string, Origin>();

  constructor(
    private readonly change: Change | undefined,
    private readonly formatting: Formatting | undefined,
  ) {}

  of(hunk: Hunk, before: Line[], texts: string[]): Origin[] {
    const [old, fresh] = [before.slice(hunk.start, hunk.end), texts.slice(hunk.from, hunk.to)];
    if (hunk.formatting) return this.formatted(old, fresh, before[hunk.start - 1], before[hunk.end]);
    const rewritten = this.descendedFrom(old);
    if (old.length === 0) return fresh.map(() => rewritten);
    // A rewritten block can still hold some of its lines.
    const key = (text: string): string => this.formatting?.key(text) ?? text;
    const oldKeys = old.map(({ text }) => key(text));
    const matches = matchLines(oldKeys, fresh.map(key));
    return fresh.map((text, offset) => {
      const match = matches[offset] ?? -1;
      const source = old[match];
      if (source?.text === text) return source.origin;
      const [start, from] = [hunk.start + match, hunk.from + offset];
      if (source && this.formatting?.isSameCode({ start, end: start + 1, from, to: from + 1 }))
        return this.arranged(source.origin);
      return old.length === fresh.length ? this.descendedFrom(old.slice(offset, offset + 1)) : rewritten;
    });
  }

  /**
   * The origin of a line that was moved, restored or retyped. `written` is the origin that it would have if it were
   * new.
   */
  returned({ line, as, removedBy }: Return, written: Origin): Origin {
    if (as === 'moved') return this.arranged(line.origin);
    const [origin, remover] = [as === 'restored' ? line.origin : written, authorOf(removedBy)];
    if (!remover) return origin;
    const known = this.restored.get(origin);
    const made = known?.remover === remover ? known : { ...origin, remover };
    this.restored.set(origin, made);
    return made;
  }

  private arranged(origin: Origin): Origin {
    if (!this.change) return origin;
    const made = this.rearranged.get(origin) ?? { ...origin, arranger: this.change };
    this.rearranged.set(origin, made);
    return made;
  }

  /** Each new line goes to the writer of the code that it holds. Where several are joined, to the latest. */
  private formatted(old: Line[], fresh: string[], above?: Line, below?: Line): Origin[] {
    if (old.length === 0) {
      const isWithin = above?.origin.writer && above.origin.writer === below?.origin.writer;
      return fresh.map(() => (isWithin ? this.arranged(above.origin) : this.descendedFrom([])));
    }
    const sizeOf = (text: string): number => this.formatting?.key(text).length ?? 0;
    let [first, passed, reached] = [0, 0, 0];
    return fresh.map((text) => {
      while (first < old.length - 1 && passed + sizeOf(old[first]?.text ?? '') <= reached)
        passed += sizeOf(old[first++]?.text ?? '');
      reached += sizeOf(text);
      let last = first;
      for (let size = passed; last < old.length && (last === first || size < reached); last++)
        size += sizeOf(old[last]?.text ?? '');
      const sources = old.slice(first, last);
      const { origin } = sources.reduce((a, b) =>
        (b.origin.writer?.at ?? '') > (a.origin.writer?.at ?? '') ? b : a,
      );
      const isMixed = sources.some((line) => line.origin !== origin);
      return this.arranged(
        isMixed ? { ...origin, contributors: contributorsOf(sources, origin.writer) } : origin,
      );
    });
  }

  private descendedFrom(lines: Line[]): Origin {
    if (!this.change) return NO_ORIGIN;
    const contributors = contributorsOf(lines, this.change);
    const key = contributors.map(({ id }) => id).join();
    const origin = this.written.get(key) ?? { writer: this.change, contributors };
    this.written.set(key, origin);
    return origin;
  }
}

function contributorsOf(lines: Line[], writer: Change | undefined): Change[] {
  const latest = new Map<string | undefined, Change>();
  for (const origin of new Set(lines.filter(({ text }) => !isBlank(text)).map((line) => line.origin))) {
    for (const change of [...origin.contributors, origin.writer])
      if (change && change.at >= (latest.get(change.agent)?.at ?? '')) latest.set(change.agent, change);
  }
  latest.delete(writer?.agent);
  return [...latest.values()];
}
