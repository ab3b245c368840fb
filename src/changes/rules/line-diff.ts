import { diffArrays } from 'diff/lib/diff/array.js';

/** The search is quadratic in the number of edits. Past this, the differing part counts as rewritten. */
const MOST_EDITS = 2000;

/** For each line of `after`, the index of the same line in `before`, or -1 if it is new. */
export function matchLines(before: readonly string[], after: readonly string[]): number[] {
  const matches = new Array<number>(after.length).fill(-1);
  let [start, endBefore, endAfter] = [0, before.length, after.length];
  for (; start < endBefore && start < endAfter && before[start] === after[start]; start++)
    matches[start] = start;
  while (endBefore > start && endAfter > start && before[endBefore - 1] === after[endAfter - 1])
    matches[--endAfter] = --endBefore;
  if (start === endBefore || start === endAfter) return matches;

  // A line that only one side has can match nothing, and leaving such lines out keeps a rewrite cheap.
  const [old, fresh] = [before.slice(start, endBefore), after.slice(start, endAfter)];
  const [left, right] = [indexesAlsoIn(old, fresh), indexesAlsoIn(fresh, old)];
  const parts = diffArrays(
    left.map((index) => old[index]),
    right.map((index) => fresh[index]),
    { maxEditLength: MOST_EDITS },
  );
  let [l, r] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added) r += count;
    else if (removed) l += count;
    else for (let n = 0; n < count; n++) matches[start + (right[r++] ?? 0)] = start + (left[l++] ?? 0);
  }
  return matches;
}

function indexesAlsoIn(lines: string[], others: string[]): number[] {
  const known = new Set(others);
  return lines.flatMap((line, index) => (known.has(line) ? index : []));
}
