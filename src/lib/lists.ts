/** Like `Map.groupBy`, which Node 20 lacks. An item with several keys is in each of their groups. */
export function groupBy<T, K>(items: Iterable<T>, keysOf: (item: T) => K | K[]): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const keys = keysOf(item);
    for (const key of Array.isArray(keys) ? keys : [keys]) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** The items in order, at most `size` at a time. */
export function* inBatches<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** How often each value occurs. */
export function tally<T>(values: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** A count for each value, in order of first appearance. */
export type Counts = Map<string, number>;

export function addCount(counts: Counts, value: string, times = 1): void {
  counts.set(value, (counts.get(value) ?? 0) + times);
}

/** Each distinct value with its total, most frequent first, and in order of appearance among equals. */
export function ranked(occurrences: Iterable<[value: string, times: number]>): [string, number][] {
  const counts: Counts = new Map();
  for (const [value, times] of occurrences) addCount(counts, value, times);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
