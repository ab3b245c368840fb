// Finds the added lines of a step that are really removed lines, moved or restored. Equal text alone is never enough: a
// whole block must match.
import { groupBy, tally } from '../../lib/lists.js';
import { isBlank, isSignificant, scopeOf } from './blocks.js';
import { withoutCr } from './content.js';
import type { Step } from './file-history.js';
import { matchesOutside, matchLines } from './line-diff.js';
import type { Line, TextsOf } from './line-history.js';
import { type Hunk, hunksBetween } from './line-hunks.js';

/** The old side of one hunk. It is compared by its keys alone, since a checkpoint keeps no text. */
export interface Removal {
  step: Step;
  /** The index of its first line in the version before the step. */
  start: number;
  /** Undefined for a line that has come back. */
  lines: (Line | undefined)[];
  keys: number[];
  /** The keys of the lines just above and below it. */
  around: [number, number];
  /** A hash of the enclosing blocks, which tells a common statement from an identical one in another function. */
  scope: number;
  kind: 'removed' | 'replaced' | 'formatted';
}

export interface Return {
  line: Line;
  removedBy: Step;
  /**
   * `restored`: put back by git or an undo, so it has no new author. `moved`: it keeps its writer. `retyped`: it was
   * written again in its old place.
   */
  as: 'restored' | 'moved' | 'retyped';
}

interface Arrival {
  step: Step;
  hunks: Hunk[];
  old: string[];
  texts: string[];
  /** The earlier step that this one is the exact reverse of. */
  mirror?: Step;
  textsOf: TextsOf;
}

/**
 * How many removed lines are remembered besides the latest step's. Removals by git have a separate limit of this size.
 */
const MAX_REMEMBERED = 10_000;
/** How many of the removals that a line could belong to are tried, the latest first. */
const MAX_TRIED = 8;
/** How many earlier versions are compared as a whole with what git or an undo brings. */
const MAX_SOURCES = 3;
/** How many lines one step compares in all, which bounds the search in a huge file. */
const MAX_COMPARED = 2_000_000;
/** A block with fewer letters and digits could be the same by chance. Git's blame has the same limit for moves. */
const MIN_MOVED = 20;
/** Two functions can have this many common lines in common. */
const MAX_BY_CHANCE = 6;

/** A 31-bit hash of a line without its line end. It is odd for a significant line, and 0 for a blank one. */
export function keyOf(text: string): number {
  if (isBlank(text)) return 0;
  let hash = 0x811c9dc5;
  const length = text.length - Number(text.endsWith('\r'));
  for (let at = 0; at < length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return ((hash >>> 2) << 1) | Number(isSignificant(text));
}

const isSignificantKey = (key: number): boolean => key % 2 === 1;

/** By index in the new version. `earlier` are the removals of former steps, and `own` those of this one. */
export function findReturns(arrival: Arrival, earlier: Removal[], own: Removal[]): Map<number, Return> {
  const search = new Search(arrival);
  for (const source of sourcesOf(arrival, earlier)) search.fromVersionBefore(source, earlier);
  // Match blocks that return to their old position first, so that none is confused with an identical block elsewhere.
  search.amongEarlier(earlier, [2, 1]);
  search.moves(own.filter(({ kind }) => kind !== 'formatted'));
  search.amongEarlier(earlier, [0]);
  const { step } = arrival;
  // An agent can move a block in two calls: one that cuts it, and one that pastes it.
  const last = earlier.at(-1)?.step;
  const isCut =
    !last?.change?.byGit &&
    !last?.change?.undoes &&
    last?.change?.agent === step.change?.agent &&
    last?.after.version === step.before.version;
  const cut = isCut ? earlier.filter((removal) => removal.step === last && removal.kind === 'removed') : [];
  search.moves(cut);
  return search.found;
}

/** The earlier steps that this one may reverse as a whole, as `stash pop` reverses a `stash`. */
function sourcesOf({ step: { change, after }, mirror }: Arrival, earlier: Removal[]): Step[] {
  if (mirror) return [mirror];
  if (!after.version || !(change?.byGit || change?.undoes)) return [];
  const isSource = (other: Step): boolean | undefined =>
    change.undoes ? change.undoes.includes(other.change?.id ?? '') : other.change?.byGit;
  return [...new Set(earlier.map(({ step }) => step))].filter(isSource).slice(-MAX_SOURCES).reverse();
}

class Search {
  readonly found = new Map<number, Return>();
  private readonly taken = new Set<Line>();
  private readonly added: { hunk: Hunk; keys: number[] }[];
  private compared = 0;
  private counts?: [Map<string, number>, Map<string, number>];

  constructor(private readonly arrival: Arrival) {
    this.added = arrival.hunks
      .filter(({ from, to }) => from < to)
      .map((hunk) => ({ hunk, keys: arrival.texts.slice(hunk.from, hunk.to).map(keyOf) }));
  }

  /**
   * Matches lines by diffing against the whole version from before `source`, which gives each line its full context.
   */
  fromVersionBefore(source: Step, earlier: Removal[]): void {
    const removals = earlier.filter((removal) => removal.step === source);
    const { step, texts, textsOf, mirror } = this.arrival;
    const arrived = new Set(this.added.flatMap(({ keys }) => keys));
    if (!removals.some(({ keys }) => keys.some((key) => arrived.has(key)))) return;
    const [then, now] = [(mirror ? texts : textsOf(source.before)).map(withoutCr), texts.map(withoutCr)];
    const hunks = hunksBetween(then, now, { path: step.after.path, byEditTool: true });
    const matches = matchesOutside(hunks, now.length);
    const byIndex = new Map<number | undefined, Removal>();
    for (const removal of removals)
      for (const offset of removal.keys.keys()) byIndex.set(removal.start + offset, removal);
    for (const { hunk } of this.added) {
      for (let index = hunk.from; index < hunk.to; index++) {
        const removal = byIndex.get(matches[index]);
        const offset = (matches[index] ?? 0) - (removal?.start ?? 0);
        if (removal && !this.found.has(index) && this.isFree(removal.lines[offset]))
          this.take(index, removal, offset, 'restored');
      }
    }
  }

  /** `neighbours` says how many of its two neighbours a block must have again, for each pass in turn. */
  amongEarlier(removals: Removal[], neighbours: number[]): void {
    const arrived = new Set(
      this.added.flatMap(({ hunk, keys }) => keys.filter((_, offset) => !this.found.has(hunk.from + offset))),
    );
    const byKey = groupBy(arrived.size > 0 ? removals : [], ({ keys }) =>
      (keys.some(isSignificantKey) ? keys.filter(isSignificantKey) : keys).filter((key) => arrived.has(key)),
    );
    if (byKey.size === 0) return;
    const { texts } = this.arrival;
    for (const wanted of neighbours) {
      for (const { hunk, keys } of this.added) {
        const around = [keyOf(texts[hunk.from - 1] ?? ''), keyOf(texts[hunk.to] ?? '')];
        const missing = keys.filter((_, offset) => !this.found.has(hunk.from + offset));
        const candidates = new Set(missing.flatMap((key) => byKey.get(key)?.slice(-MAX_TRIED) ?? []));
        // A block that begins inside the hunk has the scope of the line that it begins at.
        const scopeAt = ({ keys: [first = 0] }: Removal): number =>
          keyOf(scopeOf(texts, hunk.from + Math.max(0, keys.indexOf(first))));
        for (const removal of [...candidates].sort((a, b) => b.step.order - a.step.order)) {
          const inPlace = Number(removal.around[0] === around[0]) + Number(removal.around[1] === around[1]);
          // A hunk that covers the whole file has no neighbours to compare.
          if (inPlace !== wanted && keys.length < texts.length) continue;
          if (scopeAt(removal) !== removal.scope) continue;
          const block = inPlace === 2 ? removal : this.committedPartOf(removal);
          if (this.restores(removal)) this.takeBlock(block, hunk, keys, 'restored', inPlace > 0);
          else if (inPlace === 2 && !hunk.formatting && removal.keys.join() === keys.join())
            this.takeBlock(removal, hunk, keys, 'retyped');
        }
      }
    }
  }

  /**
   * Drops a removal's uncommitted lines when git is the one restoring: git can bring those back only if it removed them
   * itself, as with a stash.
   */
  private committedPartOf(removal: Removal): Removal {
    const { change: remover } = removal.step;
    if (!this.arrival.step.change?.byGit || !remover?.head || remover.byGit) return removal;
    const lines = removal.lines.map((line) =>
      line?.origin.writer?.head === remover.head ? undefined : line,
    );
    return { ...removal, lines };
  }

  /** Whether the step puts back what was there, as git, an undo, or a command that had set the file aside. */
  private restores({ step: removing }: Removal): boolean {
    const { change } = this.arrival.step;
    if (change?.undoes) return change.undoes.includes(removing.change?.id ?? '');
    return Boolean(change?.byGit || (change && change.id === removing.change?.id));
  }

  /**
   * Matches a removal's lines to a hunk if all of its significant lines are there, in order. With `orPart`, used at the
   * block's old position, one line is enough, since git restores only the committed lines of a block.
   */
  private takeBlock(removal: Removal, hunk: Hunk, keys: number[], as: Return['as'], orPart = false): void {
    if (this.compared > MAX_COMPARED) return;
    const wanted = removal.keys.filter(
      (key, index) => isSignificantKey(key) && this.isFree(removal.lines[index]),
    );
    const least = orPart ? Math.min(1, wanted.length) : wanted.length;
    if (least > keys.length || (wanted.length === 0 && removal.keys.some(isSignificantKey))) return;
    const matches = this.match(removal, hunk, keys);
    const matched = keys.filter((key, offset) => isSignificantKey(key) && (matches[offset] ?? -1) >= 0);
    if (matched.length < least) return;
    for (const [offset, match] of matches.entries()) this.take(hunk.from + offset, removal, match, as);
  }

  private take(index: number, removal: Removal, offset: number, as: Return['as']): void {
    const line = removal.lines[offset];
    if (!line) return;
    this.found.set(index, { line, as, removedBy: removal.step });
    this.taken.add(line);
  }

  /**
   * Detects moved blocks, starting from a line that is unique in the file. The match must cover most of either the
   * removed or the added block.
   */
  moves(removals: Removal[]): void {
    if (this.added.length === 0 || removals.length === 0) return;
    const { step, texts } = this.arrival;
    const places = new Map<number, Removal>();
    for (const removal of removals)
      for (const key of removal.keys.filter(isSignificantKey)) places.set(key, removal);
    for (const { hunk, keys } of this.added.filter((added) => !added.hunk.formatting)) {
      for (const [offset, key] of keys.entries()) {
        const removal = places.get(key);
        if (!removal || (removal.step === step && removal.start === hunk.start)) continue;
        if (this.compared > MAX_COMPARED) return;
        if (this.found.has(hunk.from + offset) || !this.isUnique(texts[hunk.from + offset] ?? '')) continue;
        const matches = this.match(removal, hunk, keys);
        const moved = texts
          .slice(hunk.from, hunk.to)
          .filter((text, at) => (matches[at] ?? -1) >= 0 && isSignificant(text));
        const shares = [removal.keys, keys].map((all) => moved.length / all.filter(isSignificantKey).length);
        // For a move made in two calls, the whole block must match.
        const isMost =
          removal.step === step ? moved.length > 2 || Math.max(...shares) > 0.5 : Math.min(...shares) === 1;
        // A short match in a step by git or an undo is probably chance, unless somebody had moved those lines before.
        const isChance =
          Boolean(step.change?.byGit || step.change?.undoes) &&
          moved.length <= MAX_BY_CHANCE &&
          !removal.lines[removal.keys.indexOf(key)]?.origin.arranger &&
          !this.keepsScope(removal, hunk.from + offset);
        if (isChance || !isMost || moved.join('').replace(/\W/g, '').length < MIN_MOVED) continue;
        for (const [at, match] of matches.entries()) this.take(hunk.from + at, removal, match, 'moved');
      }
    }
  }

  /** Whether a new line has the same enclosing blocks as the identical line that this step removed. */
  private keepsScope({ step, start, keys }: Removal, index: number): boolean {
    const { old, texts } = this.arrival;
    const scope = scopeOf(texts, index);
    const was = start + keys.indexOf(keyOf(texts[index] ?? ''));
    return step === this.arrival.step && scope !== '' && scope === scopeOf(old, was);
  }

  private isFree(line: Line | undefined): boolean {
    return line !== undefined && !this.taken.has(line);
  }

  /** Matches the lines of a hunk that are still new with those of a removal that are still gone. */
  private match(removal: Removal, { from }: Hunk, keys: number[]): number[] {
    if (this.compared > MAX_COMPARED) return [];
    this.compared += keys.length + removal.keys.length;
    return matchLines(
      removal.keys.map((key, index) => (this.isFree(removal.lines[index]) ? key : -1)),
      keys.map((key, offset) => (this.found.has(from + offset) ? -2 : key)),
    );
  }

  private isUnique(text: string): boolean {
    this.counts ??= [tally(this.arrival.old), tally(this.arrival.texts)];
    return this.counts.every((counts) => (counts.get(text) ?? 0) <= 1);
  }
}

/** The removals to remember after a step, without the lines that came back in it. */
export function withinLimits(earlier: Removal[], own: Removal[], returned: Set<Line>): Removal[] {
  const room = { git: MAX_REMEMBERED, others: MAX_REMEMBERED };
  const recent = earlier.toReversed().filter(({ step, keys }) => {
    const kind = step.change?.byGit ? 'git' : 'others';
    const hadRoom = room[kind] > 0;
    room[kind] -= keys.length;
    return hadRoom;
  });
  return [...recent.reverse(), ...own].flatMap((removal) => {
    if (!removal.lines.some((line) => line && returned.has(line))) return removal;
    const lines = removal.lines.map((line) => (line && returned.has(line) ? undefined : line));
    return lines.some(Boolean) ? { ...removal, lines } : [];
  });
}
