import { isBinary, joinLines, splitLines } from '../../rules/content.js';
import { matchLines } from '../../rules/line-diff.js';
import { hunksBetween } from '../../rules/line-hunks.js';

/**
 * Applies to `target` the edits that lead from `before` to `after`. Unlike git's merge, it does not conflict on
 * adjacent changes. An edit whose lines are no longer contiguous in `target` is skipped, and `isWhole` is then false.
 */
export function withEdits(
  path: string,
  target: Buffer,
  before: Buffer,
  after: Buffer,
): { bytes: Buffer; isWhole: boolean } {
  if (target.equals(before) || target.equals(after)) return { bytes: after, isWhole: true };
  if ([target, before, after].some(isBinary)) return { bytes: target, isWhole: false };
  const [own, old, fresh] = [splitLines(target), splitLines(before), splitLines(after)];
  const places = matchLines(own.lines, old.lines);
  const placeOf = (index: number): number => places[index] ?? -1;
  const parts: string[][] = [];
  let [next, isWhole] = [0, true];
  for (const { start, end, from, to } of hunksBetween(old.lines, fresh.lines, { path })) {
    const belowNeighbour = start === 0 || placeOf(start - 1) >= 0 ? placeOf(start - 1) + 1 : placeOf(start);
    const at = start < end ? placeOf(start) : belowNeighbour;
    if (at < next || places.slice(start, end).some((place, offset) => place !== at + offset)) isWhole = false;
    else {
      parts.push(own.lines.slice(next, at), fresh.lines.slice(from, to));
      next = at + end - start;
    }
  }
  const { hasBom } = own.hasBom === old.hasBom ? fresh : own;
  const { missingEnd } = own.missingEnd === old.missingEnd ? fresh : own;
  return {
    bytes: joinLines({ lines: [...parts, own.lines.slice(next)].flat(), hasBom, missingEnd }),
    isWhole,
  };
}
