import { blobOf, type Change, type Version } from '../../changes/rules/change.js';
import type { Difference } from '../../shell/git/types.js';

/**
 * The changes that wrote a stashed version of a file, given the file's recorded changes, oldest first. An entry
 * is undefined for a part that is older than the record. There are none if the version is in the working tree
 * again, and the result is undefined if the record never saw it.
 */
export function writersOfStashed(
  changes: Change[],
  { path, from, to }: Difference,
): (Change | undefined)[] | undefined {
  const same = (first?: Version, second?: Version): boolean =>
    (first && blobOf(first)) === (second && blobOf(second));
  const steps = changes.flatMap((change) =>
    change.files.filter((file) => file.path === path).map((file) => ({ ...file, change })),
  );
  const last = steps.findLastIndex(({ before, after }) => same(before, to) || same(after, to));
  const stashing = steps[last];
  if (!stashing) return undefined;
  if (!stashing.change.byGit || !same(stashing.before, to)) return [];
  const writers: Change[] = [];
  let wanted = to;
  for (const { before, after, change } of steps.slice(0, last).reverse()) {
    if (same(wanted, from)) break;
    // Skip versions that git wrote, as at an earlier pop: their real writer is further back.
    if (!same(after, wanted) || change.byGit) continue;
    writers.push(change);
    wanted = before;
  }
  return writers.length > 0 || same(wanted, from) ? writers : [undefined];
}
