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
