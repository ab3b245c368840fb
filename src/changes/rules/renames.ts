import { isSignificant } from './blocks.js';
import { blobOf, type FileEntry } from './change.js';
import { contentOf, type ReadVersion } from './content.js';

/** Comparing contents is quadratic, so past this many pairs only identical files count as renamed. */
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

  const added = entries.filter((entry) => !entry.before && !renames.has(entry));
  if (added.length * deleted.size > MOST_COMPARED) return renames;
  pairBy(({ before, after }) => {
    if (before) return undefined;
    const lines = contentOf(after, read).lines;
    const scored = [...deleted.values()].map((source) => ({
      source,
      score: similarity(contentOf(source.before, read).lines, lines),
    }));
    return scored.filter(({ score }) => score >= 0.5).sort((a, b) => b.score - a.score)[0]?.source;
  });
  return renames;
}

function similarity(a: string[], b: string[]): number {
  const [left, right] = [new Set(a.filter(isSignificant)), new Set(b.filter(isSignificant))];
  return [...left].filter((line) => right.has(line)).length / Math.max(left.size, right.size, 1);
}
