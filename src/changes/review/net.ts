// What some of a file's recorded changes add up to, for work that `diff` no longer shows or never did.
import { pickFile } from '../commit/rules/pick-file.js';
import { type Weave, weaveOf } from '../commit/rules/weave.js';
import { type Change, kindOf, versionOf } from '../rules/change.js';
import { contentOf } from '../rules/content.js';
import { type FileHistory, type FileState, isSameState, type Step } from '../rules/file-history.js';
import { authorOf } from '../rules/line-history.js';
import { type BlobReader, blobId } from '../store/objects.js';
import type { Comparer } from './compare.js';
import type { NetFile } from './types.js';

export class NetChanges {
  private weave?: Weave;

  constructor(
    private readonly history: FileHistory,
    private readonly blobs: BlobReader,
    private readonly comparer: Comparer,
  ) {}

  /** Undefined if nothing is left of them. */
  of(isChosen: (change: Change) => boolean): Omit<NetFile, 'state'> | undefined {
    const { steps } = this.history;
    const chosen = steps.filter((step) => step.change && authorOf(step) && isChosen(step.change));
    const [first] = chosen;
    if (!first) return undefined;
    const later = steps.slice(steps.indexOf(first) + 1);
    const last = chosen.at(-1) ?? first;
    // What was taken back before the next commit never reached one.
    const beforeCommit = steps.findLast(({ change }) => change?.head === last.change?.head) ?? last;
    const isTakenBack = isSameState(beforeCommit.after, first.before) && !beforeCommit.change?.byGit;
    if (
      isTakenBack ||
      (!first.before.version && !this.history.now.version && !authorOf(later.at(-1) ?? first))
    )
      return undefined;
    // Most work is an unbroken run of steps that nothing has taken back, and needs no choice of lines.
    const isPlain = later.every(authorOf) && later.indexOf(last) === chosen.length - 2;
    const { end, changes } = isPlain
      ? { end: last.after, changes: chosen.flatMap(({ change }) => change ?? []) }
      : this.pick([first, ...later], new Set(chosen.map(({ change }) => change)));
    const start = first.before;
    if (isSameState(start, end)) return undefined;
    const [comparer, read] = [this.comparer, this.blobs.read];
    const pair = { path: end.path, before: start.version, after: end.version };
    const from = start.version && end.version && start.path !== end.path ? start.path : undefined;
    return {
      path: end.path,
      from,
      kind: from ? 'renamed' : kindOf(pair),
      changes,
      lines: comparer.lines(pair, read),
      diff: comparer.diff(pair, read),
      isFormatting: !changes.some(({ byEditTool }) => byEditTool) && comparer.isFormatting(pair, read),
    };
  }

  private pick(
    steps: [Step, ...Step[]],
    chosen: Set<Change | undefined>,
  ): { end: FileState; changes: Change[] } {
    const { read } = this.blobs;
    const { now, steps: all } = this.history;
    const start = steps[0].before;
    this.weave ??= weaveOf(
      [all[0] ?? steps[0], ...all.slice(1)],
      ({ version }) => contentOf(version, read).lines,
    );
    const { result, taken } = pickFile(
      { steps, now, weave: this.weave, read },
      start.version ? start : undefined,
      (change) => chosen.has(change),
    );
    if (taken.length === 0 && start.version) return { end: start, changes: [] };
    if (!result?.bytes) return { end: result ? now : { path: start.path }, changes: taken };
    const version = versionOf(Number.parseInt(result.mode, 8), blobId(result.bytes));
    this.blobs.remember(version, result.bytes);
    return { end: { path: result.path, version }, changes: taken };
  }
}
