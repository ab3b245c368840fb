import { isSignificant } from './blocks.js';
import { blobOf, type FileEntry } from './change.js';
import { contentOf, type ReadVersion } from './content.js';

/** Comparing contents is quadratic, so past this many pairs only files with the same bytes or the same name are compared. */
const MOST_COMPARED = 400;

/**
 * Finds which written files are deleted ones under a new name: those that a call said so of, identical ones,
 * and new ones that share at least half of their lines with one. Returns each one's source.
 */
export function findRenames(
  entries: FileEntry[],
  stated: ReadonlyMap<string, string>,
  read: ReadVersion,
): Map<FileEntry, FileEntry> {
  const renames = new Map<FileEntry, FileEntry>();
  const deleted = new Map(entries.filter(({ after }) => !after).map((entry) => [entry.path, entry]));
  const pairBy = (find: (entry: FileEntry) => FileEntry | undefined): void => {
    for (const entry of entries) {
      const source = deleted.size > 0 && entry.after && !renames.has(entry) ? find(entry) : undefined;
      if (source && deleted.delete(source.path)) renames.set(entry, source);
    }
  };

  pairBy(({ path }) => deleted.get(stated.get(path) ?? ''));
  const byBlob = new Map<string, FileEntry[]>();
  for (const entry of deleted.values()) {
    const blob = blobOf(entry.before ?? '');
    if (!byBlob.get(blob)?.push(entry)) byBlob.set(blob, [entry]);
  }
  // Files with nothing in them are all alike, so only a call's own word makes one of them a rename.
  const hasContent = (version: string): boolean => contentOf(version, read).lines.some(isSignificant);
  pairBy(({ after = '' }) =>
    byBlob.has(blobOf(after)) && hasContent(after) ? byBlob.get(blobOf(after))?.shift() : undefined,
  );

  const mostSimilar = ({ before, after }: FileEntry, sources: FileEntry[]): FileEntry | undefined => {
    if (before || sources.length === 0) return undefined;
    const lines = contentOf(after, read).lines;
    const scored = sources.map((source) => ({
      source,
      score: similarity(contentOf(source.before, read).lines, lines),
    }));
    return scored.filter(({ score }) => score >= 0.5).sort((a, b) => b.score - a.score)[0]?.source;
  };
  // However many files move to other folders at once, few of them share a name.
  const nameOf = ({ path }: FileEntry): string => path.slice(path.lastIndexOf('/') + 1);
  const byName = new Map<string, FileEntry[]>();
  for (const entry of deleted.values())
    if (!byName.get(nameOf(entry))?.push(entry)) byName.set(nameOf(entry), [entry]);
  pairBy((entry) => {
    const namesakes = byName.get(nameOf(entry)) ?? [];
    if (namesakes.length ** 2 > MOST_COMPARED) return undefined;
    return mostSimilar(
      entry,
      namesakes.filter(({ path }) => deleted.has(path)),
    );
  });

  const added = entries.filter((entry) => !entry.before && !renames.has(entry));
  if (added.length * deleted.size <= MOST_COMPARED)
    pairBy((entry) => mostSimilar(entry, [...deleted.values()]));
  return renames;
}

function similarity(a: string[], b: string[]): number {
  const [left, right] = [new Set(a.filter(isSignificant)), new Set(b.filter(isSignificant))];
  return [...left].filter((line) => right.has(line)).length / Math.max(left.size, right.size, 1);
}
