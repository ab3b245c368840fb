// Compares two versions of a file for a review. One pair often stands for a change, its turn and its agent at once.
import { diffOf, lineCounts } from '../diffs.js';
import type { FileEntry } from '../rules/change.js';
import { contentOf, type ReadVersion } from '../rules/content.js';
import { hunksBetween } from '../rules/line-hunks.js';
import type { Diff, LineCounts } from './types.js';

const MOST_CHARACTERS = { each: 20_000, all: 2_000_000 };
/** Diffing is quadratic, so files that were all rewritten can take long well within the other limits. */
const MOST_MS = 15_000;

type Pair = Pick<FileEntry, 'path' | 'before' | 'after'>;

export class Comparer {
  private charactersLeft = MOST_CHARACTERS.all;
  private readonly deadline = performance.now() + MOST_MS;
  private readonly known = new Map<string, { lines?: LineCounts; diff?: Diff; isFormatting?: boolean }>();

  /** Without `clean`, which sees each whole text, no diff is made. */
  constructor(private readonly clean?: (text: string) => string) {}

  get hasTime(): boolean {
    return performance.now() < this.deadline;
  }

  /** Undefined if the bytes of a side were not kept. */
  lines(pair: Pair, read: ReadVersion): LineCounts | undefined {
    const known = this.about(pair);
    if ([pair.before, pair.after].every((version) => !version || read(version)))
      known.lines ??= lineCounts({ files: [] }, pair, read);
    return known.lines;
  }

  diff(pair: Pair, read: ReadVersion): Diff | undefined {
    const known = this.about(pair);
    if (known.diff || !this.clean || this.charactersLeft <= 0 || !this.hasTime) return known.diff;
    known.diff = cut(withLineEndsShown(diffOf({ files: [] }, pair, read, this.clean)));
    this.charactersLeft -= known.diff.text.length;
    return known.diff;
  }

  /** Whether the two differ only as a formatter would make them differ. */
  isFormatting(pair: Pair, read: ReadVersion): boolean {
    const { path, before, after } = pair;
    const known = this.about(pair);
    if (known.isFormatting === undefined && before && after && this.hasTime) {
      const hunks = hunksBetween(contentOf(before, read).lines, contentOf(after, read).lines, { path });
      known.isFormatting = hunks.length > 0 && hunks.every(({ formatting }) => formatting);
    }
    return known.isFormatting ?? false;
  }

  private about({ path, before, after }: Pair) {
    const key = `${before} ${after} ${path}`;
    const known = this.known.get(key) ?? {};
    this.known.set(key, known);
    return known;
  }
}

/** Where a diff has both kinds of line end, each carriage return gets a sign, or the lines would look the same. */
function withLineEndsShown(diff: string): string {
  const hasBareEnd = /(?:^|\n)[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(diff);
  return hasBareEnd ? diff.replaceAll('\r\n', '␍\n') : diff;
}

/** At the end of a line, unless that would leave out most of what fits, as with a minified file. */
function cut(diff: string): Diff {
  const most = MOST_CHARACTERS.each;
  if (diff.length <= most) return { text: diff, linesLeft: 0 };
  const lineEnd = diff.lastIndexOf('\n', most - 1) + 1;
  const end = lineEnd > most / 2 ? lineEnd : most;
  // A slice would keep the whole diff in memory.
  return {
    text: Buffer.from(diff.slice(0, end)).toString(),
    linesLeft: diff.slice(end).split('\n').length - 1,
  };
}
