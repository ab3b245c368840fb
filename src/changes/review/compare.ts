// Compares two versions of a file for a review. One pair often stands for a change, its turn and its agent at once.
import { diffOf } from '../diffs.js';
import type { LineCounter } from '../diffstat.js';
import type { NetChange } from '../net.js';
import { kindOf } from '../rules/change.js';
import { contentOf, type ReadVersion } from '../rules/content.js';
import { hunksBetween } from '../rules/line-hunks.js';
import type { Diff, NetFile } from './types.js';

const MAX_CHARACTERS = { each: 20_000, all: 2_000_000 };
/** Diffing is quadratic, so files that were all rewritten can take long well within the other limits. */
const MAX_MS = 15_000;

type Pair = Pick<NetChange, 'path' | 'before' | 'after'>;

export class Comparer {
  private charactersLeft = MAX_CHARACTERS.all;
  private readonly deadline = performance.now() + MAX_MS;
  private readonly diffs = new Map<string, Diff>();
  private readonly formatting = new Map<string, boolean>();

  /** Without `clean`, which sees each whole text, no diff is made. */
  constructor(
    private readonly counter: LineCounter,
    private readonly clean?: (text: string) => string,
  ) {}

  get hasTime(): boolean {
    return performance.now() < this.deadline;
  }

  compare({ path, before, after }: Pair, read: ReadVersion): Pick<NetFile, 'lines' | 'diff'> {
    const [pair, key] = [{ path, before, after }, `${before} ${after} ${path}`];
    if (this.clean && !this.diffs.has(key) && this.charactersLeft > 0 && this.hasTime) {
      const diff = cut(withLineEndsShown(diffOf({ files: [] }, pair, read, this.clean)));
      this.charactersLeft -= diff.text.length;
      this.diffs.set(key, diff);
    }
    return { lines: this.counter.request(pair, read), diff: this.diffs.get(key) };
  }

  netFile(net: NetChange, state: NetFile['state'], read: ReadVersion): NetFile {
    const { path, from, changes } = net;
    const kind = from ? 'renamed' : kindOf(net);
    const isFormatting = !changes.some(({ byEditTool }) => byEditTool) && this.isFormatting(net, read);
    return { path, from, kind, state, changes, isFormatting, ...this.compare(net, read) };
  }

  /** Whether the two differ only as a formatter would make them differ. */
  private isFormatting({ path, before, after }: Pair, read: ReadVersion): boolean {
    const key = `${before} ${after} ${path}`;
    if (!this.formatting.has(key) && before && after && this.hasTime) {
      const hunks = hunksBetween(contentOf(before, read).lines, contentOf(after, read).lines, { path });
      this.formatting.set(key, hunks.length > 0 && hunks.every(({ formatting }) => formatting));
    }
    return this.formatting.get(key) ?? false;
  }
}

/** Where a diff has both kinds of line end, each carriage return gets a sign, or the lines would look the same. */
function withLineEndsShown(diff: string): string {
  const hasBareEnd = /(?:^|\n)[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(diff);
  return hasBareEnd ? diff.replaceAll('\r\n', '␍\n') : diff;
}

/** At the end of a line, unless that would leave out most of what fits, as with a minified file. */
function cut(diff: string): Diff {
  const most = MAX_CHARACTERS.each;
  if (diff.length <= most) return { text: diff, linesLeft: 0 };
  const lineEnd = diff.lastIndexOf('\n', most - 1) + 1;
  const end = lineEnd > most / 2 ? lineEnd : most;
  // A slice would keep the whole diff in memory.
  return {
    text: Buffer.from(diff.slice(0, end)).toString(),
    linesLeft: diff.slice(end).split('\n').length - 1,
  };
}
