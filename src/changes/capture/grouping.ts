import { uniqueToken } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { type Attribution, attribute, type OpenCall } from '../rules/attribution.js';
import type { Change, FileEntry } from '../rules/change.js';
import type { ReadVersion } from '../rules/content.js';
import { fingerprint, MOST_COMPARED_BYTES } from '../rules/expected.js';
import { findRenames } from '../rules/renames.js';
import type { Brought } from './placed-by-git.js';

export interface GroupingFacts {
  calls: OpenCall[];
  read: ReadVersion;
  /** What every change of this look has in common. */
  common: Pick<Change, 'at' | 'session' | 'worktree' | 'head'>;
  brought(entries: FileEntry[]): Brought;
  /** Whether a difference goes into the snapshot without being called a change. */
  isSilent(entry: FileEntry, author: Attribution): boolean;
}

export function newChangeId(seed = uniqueToken()): string {
  return quickHash(seed).slice(-12);
}

/**
 * Turns differences into changes: one for each call and certainty. What git brought is a part of its own, since
 * it is nobody's writing, but has the id of the call's other part, so that one undo takes both back.
 */
export function groupIntoChanges(entries: FileEntry[], facts: GroupingFacts): Change[] {
  const { calls, read } = facts;
  const authors = new Map(entries.map((entry) => [entry, authorOf(entry, facts)]));
  const unnamed = entries.filter((entry) => {
    const author = authors.get(entry);
    return author?.certainty !== 'named' || author.call?.command;
  });
  const stated = calls.flatMap(({ names }) =>
    names.flatMap(({ path, movedFrom }) => (movedFrom ? [[path, movedFrom] as const] : [])),
  );
  const brought = facts.brought(unnamed);
  const byGit = new Set(unnamed.filter(({ path }) => brought.paths.has(path)));

  for (const [entry, source] of findRenames(entries, new Map(stated), read)) {
    const [ours, theirs] = [authors.get(entry), authors.get(source)];
    // Both halves must be in one change, which claims no more than is known of either.
    const weaker = ours?.certainty === 'named' && theirs?.certainty !== 'named' ? theirs : ours;
    if (
      !weaker ||
      byGit.has(entry) !== byGit.has(source) ||
      (ours?.call && theirs?.call && ours.call !== theirs.call)
    )
      continue;
    entry.from = source.path;
    authors.set(entry, weaker).set(source, weaker);
  }

  const changes = new Map<string, Change>();
  const thisLook = uniqueToken();
  for (const [entry, found] of authors) {
    if (facts.isSilent(entry, found)) continue;
    const { call, ...author } = found;
    const whole = JSON.stringify([call?.id, author.certainty, author.candidates]);
    const key = `${whole} ${byGit.has(entry)}`;
    const change = changes.get(key) ?? {
      id: newChangeId(call ? whole : thisLook + (author.candidates ? whole : key)),
      ...facts.common,
      ...author,
      ...(byGit.has(entry) && { byGit: true, head: brought.base ?? facts.common.head }),
      files: [],
    };
    change.files.push(entry);
    changes.set(key, change);
  }
  return [...changes.values()];
}

function authorOf({ path, after }: FileEntry, { calls, read }: GroupingFacts): Attribution {
  const matches = (expected: string): boolean => {
    const bytes = after && read(after);
    // A character takes at most three bytes for each of its UTF-16 units.
    return Boolean(
      bytes && bytes.length <= 3 * MOST_COMPARED_BYTES && fingerprint(bytes.toString()) === expected,
    );
  };
  return attribute({ path, deleted: !after, matches }, calls);
}
