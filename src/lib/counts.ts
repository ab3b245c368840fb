/** How often each value occurred, in the order in which they first did. */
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

/** `Map.groupBy`, which Node 20 lacks. Groups and their items keep the order given. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
