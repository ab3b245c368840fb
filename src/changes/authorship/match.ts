// Finds the writers of a committed file's lines. Git says which commit brought each line. If that commit has
// a recorded version of the file, the line's number gives its writer. A rebase or a squash makes versions that
// were never recorded, and there a line is recognised by its text together with its neighbours.
import { type AuthoredVersion, type Block, fingerprints, type Writer } from './versions.js';

/** A line of the checked-out commit, with where `git blame` says that it comes from. */
export interface CommittedLine {
  text: string;
  commit: string;
  /** When that commit was made, in milliseconds. */
  committedAt: number;
  /** The file's blob in that commit, and the line's number there. */
  blob?: string;
  line: number;
}

/** A change is recorded when its call ends, which can be after the commit that the call made. */
const RECORDING_DELAY_MS = 24 * 3_600_000;

export interface GitFacts {
  /** Whether git has had this blob, on whichever branch. */
  wasStored(blob: string): boolean;
  /**
   * Whether this branch already had the blob before `commit`. If so, the lines that the commit added were written anew,
   * even if their text is the same.
   */
  wasEarlier(blob: string, commit: string): boolean;
}

export interface Match {
  writer: Writer;
  /** The line was written on another branch. */
  isImported?: boolean;
}

/**
 * Whether this match should replace `other` as a line's writer. An older writer from another branch wins, because `git
 * merge --squash` and `cherry-pick -n` are recorded like any command that writes files, but only copy lines.
 */
export function outranks({ writer, isImported }: Match, other: Writer | undefined): boolean {
  return !other || (Boolean(isImported) && other.certainty !== 'named' && writer.at < other.at);
}

/** `versions` are oldest first. */
export function matchWriters(
  lines: CommittedLine[],
  versions: AuthoredVersion[],
  git: GitFacts,
): (Match | undefined)[] {
  const recorded = new Map<string | undefined, Map<number, Writer>>();
  for (const { blob, blocks } of versions) {
    const byNumber = recorded.get(blob) ?? new Map<number, Writer>();
    recorded.set(blob, byNumber);
    for (const { writer, line, prints, count = prints.length - 2 } of blocks)
      for (let offset = 0; offset < count; offset++) byNumber.set(line + offset, writer);
  }
  const doubtful = ambiguousLines(lines);
  const matches = lines.map(({ blob, line }, index): Match | undefined => {
    const writer = recorded.get(blob)?.get(line);
    return writer && !doubtful.has(index) ? { writer } : undefined;
  });

  const locate = blockLocator(lines.map(({ text }) => text));
  for (const { blob, blocks } of versions.toReversed())
    for (const block of blocks)
      for (const index of locate(block)) {
        const line = lines[index] as CommittedLine;
        if (Date.parse(block.writer.at) > line.committedAt + RECORDING_DELAY_MS) continue;
        const isEarlier = git.wasEarlier(blob, line.commit);
        // If the commit's own version is recorded and gives the line no writer, it only formatted or moved it.
        if (isEarlier && !recorded.has(line.blob)) continue;
        const match = {
          writer: block.writer,
          isImported: !isEarlier && blob !== line.blob && git.wasStored(blob),
        };
        if (outranks(match, matches[index]?.writer)) matches[index] = match;
      }
  return matches;
}

/** Whether a line says enough to be recognised by, unlike `}`, `end` or `} else {`. */
function isDistinctive(text: string): boolean {
  return (text.match(/[\w\x80-\xff]+/g) ?? []).length > 1 || /[\w\x80-\xff]{8}/.test(text);
}

/**
 * The indexes of lines that `git blame` may have given to the wrong commit. Where two adjacent runs of lines begin with
 * the same trivial text, such as a blank line, the diff could have aligned either with the other.
 */
function ambiguousLines(lines: CommittedLine[]): Set<number> {
  const doubtful = new Set<number>();
  for (let start = 0, next = 1; next < lines.length; next++) {
    if (lines[next]?.commit === lines[start]?.commit) continue;
    for (let offset = 0; next + offset < lines.length; offset++) {
      const { text } = lines[next + offset] as CommittedLine;
      if (isDistinctive(text) || text !== lines[start + offset]?.text) break;
      doubtful.add(next + offset).add(start + offset);
    }
    start = next;
  }
  return doubtful;
}

/**
 * Returns a function that finds a recorded block in `texts`, and gives the indexes of the lines that certainly belong
 * to it.
 */
function blockLocator(texts: string[]): (block: Block) => number[] {
  const prints = fingerprints(texts);
  const distinctive = [false, ...texts.map(isDistinctive), false];
  const onlyPlace = new Map<string, number | undefined>();
  for (const [place, print] of prints.entries())
    onlyPlace.set(print, onlyPlace.has(print) ? undefined : place);

  return ({ prints: wanted }) => {
    const found: number[] = [];
    const last = wanted.length - 1;
    for (let anchor = 0; anchor <= last; anchor++) {
      const place = onlyPlace.get(wanted[anchor] as string);
      if (place === undefined || !distinctive[place]) continue;
      const shift = place - anchor;
      let [from, to] = [anchor, anchor];
      while (from > 0 && wanted[from - 1] === prints[from - 1 + shift]) from--;
      while (to < last && wanted[to + 1] === prints[to + 1 + shift]) to++;
      anchor = to;
      const evidence = distinctive.slice(from + shift, to + shift + 1).filter(Boolean).length;
      if (evidence < 2 && !(from === 0 && to === last)) continue;
      // If only part of the block matches, drop the trivial lines at the edge of the match: anybody could have written
      // them.
      if (from > 1) while (!distinctive[from + shift]) from++;
      if (to < last - 1) while (!distinctive[to + shift]) to--;
      for (let at = Math.max(from, 1); at <= Math.min(to, last - 1); at++) found.push(at + shift - 1);
    }
    return found;
  };
}
