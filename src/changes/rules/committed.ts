import { blobOf, type Version } from './change.js';
import { contentOf, type ReadVersion } from './content.js';
import type { FileHistory, Step } from './file-history.js';
import { matchLines } from './line-diff.js';
import type { Line } from './line-history.js';

/** A file as a commit has it. */
export interface Committed {
  version: Version;
  bytes?: Buffer;
}

/** Git may have converted the line endings on the way into the commit. */
function withoutReturn(line: string): string {
  return line.endsWith('\r') ? line.slice(0, -1) : line;
}

function committedTexts(committed: Committed | undefined): string[] {
  return contentOf(committed?.version, () => committed?.bytes).lines.map(withoutReturn);
}

/** For each of `texts`, whether the commit has that line. */
export function inCommit(texts: string[], committed: Committed | undefined): boolean[] {
  return matchLines(committedTexts(committed), texts.map(withoutReturn)).map((match) => match >= 0);
}

export function isAsCommitted(
  version: Version | undefined,
  committed: Committed | undefined,
  read: ReadVersion,
): boolean {
  if (!version || !committed) return !version && !committed;
  if (blobOf(version) === blobOf(committed.version)) return true;
  const [ours, theirs] = [contentOf(version, read).lines.map(withoutReturn), committedTexts(committed)];
  return ours.length === theirs.length && ours.every((text, index) => text === theirs[index]);
}

/** The lines of a weave that the commit has: present ones, and removed ones whose removal it lacks. */
export function committedLines(lines: Line[], committed: Committed | undefined): Set<Line> {
  const theirs = committedTexts(committed);
  const present = lines.filter((line) => line.present);
  const matches = matchLines(
    theirs,
    present.map(({ text }) => withoutReturn(text)),
  );
  const found = new Set(present.filter((_, index) => (matches[index] ?? -1) >= 0));
  const matched = new Set(matches);
  const missing = theirs.filter((_, index) => !matched.has(index));
  const removed = lines.filter((line) => !line.present);
  const removedMatches = matchLines(
    missing,
    removed.map(({ text }) => withoutReturn(text)),
  );
  for (const [index, line] of removed.entries()) if ((removedMatches[index] ?? -1) >= 0) found.add(line);
  return found;
}

/**
 * The steps since the file had its committed content. It can have had that more than once: a later return
 * to it counts only if it was written before the commit was made, and is otherwise a discard of work.
 */
export function stepsSinceCommit(
  { steps }: FileHistory,
  committed: Committed | undefined,
  head: string | undefined,
): Step[] {
  const blob = committed && blobOf(committed.version);
  const isCommitted = (version: Version | undefined): boolean => (version && blobOf(version)) === blob;
  const first = steps.findIndex(({ before }) => isCommitted(before.version));
  const reached = steps.findIndex(({ after }) => isCommitted(after.version));
  const written = steps.findLastIndex(
    ({ change, after }) =>
      isCommitted(after.version) && change && !change.byGit && !change.undoes && change.head !== head,
  );
  return steps.slice(Math.max(first < 0 ? reached + 1 : first, written + 1));
}
