// A patience diff: lines that occur once on each side are matched first, so that braces and blank lines
// are only ever matched within the block that they belong to.
import { diffArrays } from 'diff/lib/diff/array.js';

/** The lines from `start` up to `end` of one version, and those from `from` up to `to` of the next. */
export interface Span {
  start: number;
  end: number;
  from: number;
  to: number;
}

type Key = string | number;

/** Myers' search is quadratic in the number of edits. Past this, a part with no unique line counts as rewritten. */
const MAX_EDITS = 1000;
const REPEATED = -1;

/** The parts that differ, in order. `within` limits the comparison to one part of the two versions. */
export function diffLines(
  before: readonly Key[],
  after: readonly Key[],
  within: Span = { start: 0, end: before.length, from: 0, to: after.length },
): Span[] {
  const differences: Span[] = [];
  const pending = [within];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const span = trimmed(before, after, next);
    if (isEmpty(span)) continue;
    if (span.start === span.end || span.from === span.to) {
      differences.push(span);
      continue;
    }
    const anchors = anchorsOf(before, after, span, next === within ? within : span);
    if (anchors.length > 0) for (const gap of gapsBetween(anchors, span).reverse()) pending.push(gap);
    else for (const gap of gapsBetween(myersPairs(before, after, span), span)) differences.push(gap);
  }
  return differences;
}

/** For each line of `after`, the index of the same line in `before`, or -1 if it is new. */
export function matchLines(before: readonly Key[], after: readonly Key[]): number[] {
  return matchesOutside(diffLines(before, after), after.length);
}

/** The same, given the parts that differ and the length of the new version. */
export function matchesOutside(differences: Span[], length: number): number[] {
  const matches = new Array<number>(length).fill(-1);
  let [old, fresh] = [0, 0];
  for (const { end, from, to } of differences) {
    while (fresh < from) matches[fresh++] = old++;
    [old, fresh] = [end, to];
  }
  while (fresh < length) matches[fresh++] = old++;
  return matches;
}

export function isEmpty({ start, end, from, to }: Span): boolean {
  return start === end && from === to;
}

function trimmed(before: readonly Key[], after: readonly Key[], span: Span): Span {
  let { start, end, from, to } = span;
  for (; start < end && from < to && before[start] === after[from]; start++) from++;
  for (; start < end && from < to && before[end - 1] === after[to - 1]; end--) to--;
  return { start, end, from, to };
}

/** A line's index in the old version and in the new one. */
type Pair = [old: number, fresh: number];

/**
 * The lines of a span that occur once on each side, in the same order. If some have swapped places, those that also
 * occur elsewhere in `around` are dropped first, since a common statement is more likely written twice than moved.
 */
export function anchorsOf(before: readonly Key[], after: readonly Key[], span: Span, around = span): Pair[] {
  const pairs = uniquePairs(before, after, span);
  const anchors = longestAscending(pairs);
  if (anchors.length === pairs.length || around === span) return anchors;
  const common = new Set([...before.slice(around.start, span.start), ...before.slice(span.end, around.end)]);
  const rare = pairs.filter(([old]) => !common.has(before[old] as Key));
  return rare.length > 0 ? longestAscending(rare) : anchors;
}

function uniquePairs(before: readonly Key[], after: readonly Key[], { start, end, from, to }: Span): Pair[] {
  const oldIndex = new Map<Key | undefined, number>();
  for (let old = start; old < end; old++)
    oldIndex.set(before[old], oldIndex.has(before[old]) ? REPEATED : old);
  const partners = new Array<number | undefined>(end - start);
  for (let fresh = from; fresh < to; fresh++) {
    const old = oldIndex.get(after[fresh]) ?? REPEATED;
    if (old !== REPEATED) partners[old - start] = partners[old - start] === undefined ? fresh : REPEATED;
  }
  const pairs: Pair[] = [];
  partners.forEach((fresh = REPEATED, offset) => {
    if (fresh !== REPEATED) pairs.push([start + offset, fresh]);
  });
  return pairs;
}

/** The most pairs that are in the same order on both sides. */
function longestAscending(pairs: Pair[]): Pair[] {
  const tails: number[] = [];
  const previous = pairs.map(([, fresh], index) => {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((pairs[tails[middle] as number] as Pair)[1] < fresh) low = middle + 1;
      else high = middle;
    }
    tails[low] = index;
    return low > 0 ? tails[low - 1] : undefined;
  });
  const chain: Pair[] = [];
  for (let index = tails.at(-1); index !== undefined; index = previous[index])
    chain.push(pairs[index] as Pair);
  return chain.reverse();
}

function myersPairs(before: readonly Key[], after: readonly Key[], { start, end, from, to }: Span): Pair[] {
  // A line that only one side has can match nothing, and leaving such lines out keeps a rewrite cheap.
  const [old, fresh] = [before.slice(start, end), after.slice(from, to)];
  const [left, right] = [indexesAlsoIn(old, fresh), indexesAlsoIn(fresh, old)];
  if (left.length === 0) return [];
  const parts = diffArrays(
    left.map((index) => old[index]),
    right.map((index) => fresh[index]),
    { maxEditLength: MAX_EDITS },
  );
  const pairs: Pair[] = [];
  let [l, r] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added) r += count;
    else if (removed) l += count;
    else for (let n = 0; n < count; n++) pairs.push([start + (left[l++] ?? 0), from + (right[r++] ?? 0)]);
  }
  return pairs;
}

function indexesAlsoIn(lines: Key[], others: Key[]): number[] {
  const known = new Set(others);
  return lines.flatMap((line, index) => (known.has(line) ? index : []));
}

export function gapsBetween(pairs: Pair[], span: Span): Span[] {
  const gaps: Span[] = [];
  let { start, from } = span;
  for (const [end, to] of pairs.concat([[span.end, span.to]])) {
    if (start < end || from < to) gaps.push({ start, end, from, to });
    start = end + 1;
    from = to + 1;
  }
  return gaps;
}
