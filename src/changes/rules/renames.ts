import { groupBy, tally } from '../../lib/lists.js';
import { isSignificant } from './blocks.js';
import { blobOf, type FileEntry, type Version } from './change.js';
import { contentOf, type ReadVersion } from './content.js';

/** Past this many deleted or new files, only those with the same bytes or the same name are compared. Git has this limit too. */
const MAX_COMPARED = 1000;
/** A line found in more files than this identifies none of them. Ignoring it keeps the search linear. */
const MAX_HOLDERS = 20;

interface Blobs {
  read: ReadVersion;
  /** Reads ahead, which is cheaper than one at a time. */
  load(versions: Version[]): void;
}

/**
 * Finds which written files are deleted ones under a new name: those that a call said so of, identical ones,
 * and new ones that share at least half of their lines with one. Returns each one's source.
 */
export function findRenames(
  entries: FileEntry[],
  stated: ReadonlyMap<string, string>,
  blobs: Blobs,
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
  const byBlob = groupBy(deleted.values(), ({ before = '' }) => blobOf(before));
  // All empty files are identical, so one counts as renamed only if a call said so.
  const hasContent = (version: string): boolean => contentOf(version, blobs.read).lines.some(isSignificant);
  pairBy(({ after = '' }) =>
    byBlob.has(blobOf(after)) && hasContent(after) ? byBlob.get(blobOf(after))?.shift() : undefined,
  );

  const pairSimilar = (groups: FileEntry[][]): void => {
    const sides = groups
      .map((group) => ({
        sources: group.filter(({ path }) => deleted.has(path)),
        targets: group.filter((entry) => !entry.before && !renames.has(entry)),
      }))
      .filter((side) => Object.values(side).every(({ length }) => length > 0 && length <= MAX_COMPARED));
    const compared = sides.flatMap(({ sources, targets }) => [...sources, ...targets]);
    blobs.load(compared.flatMap(({ before, after }) => after ?? before ?? []));
    for (const { sources, targets } of sides) {
      for (const { source, target } of similarPairs(sources, targets, blobs.read))
        if (!renames.has(target) && deleted.delete(source.path)) renames.set(target, source);
    }
  };
  // However many files move to other folders at once, few of them share a name.
  const byName = groupBy(entries, ({ path }) => path.slice(path.lastIndexOf('/') + 1));
  pairSimilar([...byName.values()]);
  pairSimilar([entries]);
  return renames;
}

/** The pairs that share at least half of their lines, the most similar first. */
function similarPairs(sources: FileEntry[], targets: FileEntry[], read: ReadVersion) {
  const linesOf = (version?: Version): Set<string> =>
    new Set(contentOf(version, read).lines.filter(isSignificant));
  const holders = groupBy(
    sources.map((source) => ({ source, lines: linesOf(source.before) })),
    ({ lines }) => [...lines],
  );
  const pairs = targets.flatMap((target) => {
    const own = linesOf(target.after);
    const distinctive = [...own]
      .map((line) => holders.get(line) ?? [])
      .filter(({ length }) => length <= MAX_HOLDERS);
    return [...tally(distinctive.flat())]
      .map(([{ source, lines }, shared]) => ({
        source,
        target,
        score: shared / Math.max(lines.size, own.size),
      }))
      .filter(({ score }) => score >= 0.5);
  });
  return pairs.sort((a, b) => b.score - a.score);
}
