import { groupBy } from '../../lib/lists.js';
import { andMore, named, plural } from '../../lib/text.js';

/** Where git holds a file that the working tree lacks. */
export interface GitPlace {
  kind: 'branch' | 'stash';
  /** As git takes it, such as `feat`, `origin/feat` or `stash@{0}`. */
  name: string;
}

const MAX_NAMED = 10;

export function describePlace({ kind, name }: GitPlace): string {
  return `${kind === 'branch' ? 'on another branch' : 'in a stash'} (${named(name)})`;
}

/** `files` are relative to the session's folder. */
export function describeAbsent(sessionId: string, files: Map<string, GitPlace>): string {
  const byPlace = groupBy([...files].slice(0, MAX_NAMED), ([, place]) => describePlace(place));
  const lists = [...byPlace].map(
    ([where, held]) => `${held.map(([file]) => named(file)).join(', ')} ${where}`,
  );
  lists.push(...andMore(files.size - MAX_NAMED));
  return `${named(sessionId)} is missing ${plural(files.size, 'file')} that git holds: ${lists.join('; ')}.`;
}

export function waysToBringBack(places: Iterable<GitPlace>): string[] {
  const ways = [...places].map(({ kind, name }) =>
    kind === 'branch'
      ? `Check out or merge the branch ${named(name)}, then run the command again.`
      : `Pop or drop ${named(name)}, then run the command again.`,
  );
  return [...new Set(ways)];
}
