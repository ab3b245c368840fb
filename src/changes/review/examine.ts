// Reads the versions of the latest edits, to count their lines, diff them, and plan an undo of each.
import { exists } from '../../workspace/files.js';
import { Disk } from '../capture/disk.js';
import { baseOf, diffOf, lineCounts } from '../diffs.js';
import { Histories } from '../histories.js';
import { blobOf, type Change, type Version } from '../rules/change.js';
import { explained } from '../rules/conflict.js';
import type { ReadVersion } from '../rules/content.js';
import { type FileHistory, versionsIn } from '../rules/file-history.js';
import { type ChangeRecord, recordAt } from '../store/location.js';
import { blobSizes } from '../store/objects.js';
import type { Chosen } from '../undo/choose.js';
import { planUndo } from '../undo/plan.js';
import type { Edit, ReviewedFile, Undoable } from './types.js';

const MOST_FILES = 500;
/** Each batch starts git twice, and has its files' present bytes in memory. */
const AT_ONCE = { files: 100, bytes: 16 * 1024 ** 2 };
const MOST_STEPS = 100;
const MOST_BYTES = { file: 4 * 1024 ** 2, all: 32 * 1024 ** 2 };
const MOST_DIFF_CHARACTERS = { edit: 20_000, all: 2_000_000 };
/** Diffing is quadratic, so files that were all rewritten can take long well within the other limits. */
const MOST_MS = 15_000;

/** Fills in the edits of the first of `files`. The others stay as they are, and say `unchecked`. */
export class Examination {
  private bytesLeft = MOST_BYTES.all;
  private charactersLeft = MOST_DIFF_CHARACTERS.all;
  private readonly deadline = performance.now() + MOST_MS;

  /** `logEnd` is the last lines of the log. Without `clean`, which sees each whole text, no diff is made. */
  constructor(
    private readonly logEnd: Change[],
    private readonly clean?: (text: string) => string,
  ) {}

  run(own: ChangeRecord, files: ReviewedFile[]): void {
    const recent = new Set(this.logEnd.map(({ id }) => id));
    for (const worktree of new Set(files.map((file) => file.worktree))) {
      const record = recordAt(own, worktree);
      const there = files.filter((file) => file.worktree === worktree);
      const isGone = !record || !exists(record.checkout);
      const latest = there.filter(({ edits }) => recent.has(edits[0]?.change.id ?? '')).slice(0, MOST_FILES);
      // The store still has the versions of a worktree that is gone, so its diffs can be shown.
      const place = record ?? { ...own, checkout: worktree ?? own.checkout, worktree };
      for (const edits of batchesOf(latest, new Disk(place.checkout)))
        if (this.mayGoOn()) this.examine(place, edits);
      if (isGone)
        for (const edit of there.flatMap(({ edits }) => edits)) edit.undo = { state: 'worktree-gone' };
    }
  }

  private mayGoOn(): boolean {
    return this.bytesLeft > 0 && performance.now() < this.deadline;
  }

  private examine(record: ChangeRecord, edits: Edit[]): void {
    const histories = new Histories(record, [...new Set(edits.map(({ file }) => file.path))], this.logEnd);
    const recent = histories.files.map(({ steps, now }) => ({ steps: steps.slice(-MOST_STEPS), now }));
    const sizes = blobSizes(record, [...recent.flatMap(versionsIn), ...edits.flatMap(sidesOf)]);
    const sizeOf = (version?: Version): number => (version && sizes.get(blobOf(version))) || 0;
    const files = recent.map((file) => this.affordablePart(file, sizeOf));
    histories.preload(files.filter(({ steps }) => steps.length > 0));
    for (const edit of edits) {
      const chosen = stepsOf(edit, files);
      // A history that was cut in the middle of a long command has only part of the edit.
      const isWhole = chosen.some(({ steps }) => steps[0]?.before.version === baseOf(edit.change, edit.file));
      const larger = Math.max(...sidesOf(edit).map(sizeOf));
      if (isWhole && performance.now() < this.deadline) {
        edit.undo = undoableAs(planUndo(record, { histories, chosen, shared: [] }), edit);
        this.describe(edit, histories.blobs.read);
      } else if (larger > MOST_BYTES.file / 4) edit.bytes = larger;
    }
  }

  /** The latest steps whose versions fit. What an undo would do depends only on the steps from its own on. */
  private affordablePart({ steps, now }: FileHistory, sizeOf: (version?: Version) => number): FileHistory {
    const room = Math.min(MOST_BYTES.file, this.bytesLeft);
    let [start, bytes] = [steps.length, sizeOf(now.version)];
    while (start > 0 && bytes + sizeOf(steps[start - 1]?.before.version) <= room)
      bytes += sizeOf(steps[--start]?.before.version);
    if (start < steps.length) this.bytesLeft -= bytes;
    return { steps: steps.slice(start), now };
  }

  private describe(edit: Edit, read: ReadVersion): void {
    const { change, file } = edit;
    if (sidesOf(edit).every(read)) edit.lines = lineCounts(change, file, read);
    if (!this.clean || this.charactersLeft <= 0) return;
    edit.diff = cut(diffOf(change, file, read, this.clean));
    this.charactersLeft -= edit.diff.text.length;
  }
}

function* batchesOf(files: ReviewedFile[], disk: Disk): Generator<Edit[]> {
  let [start, bytes] = [0, 0];
  for (const [index, { path }] of files.entries()) {
    bytes += Number(disk.lstat(path)?.size ?? 0);
    const end = index + 1;
    if (end < files.length && end - start < AT_ONCE.files && bytes < AT_ONCE.bytes) continue;
    yield files.slice(start, end).flatMap(({ edits }) => edits);
    [start, bytes] = [end, 0];
  }
}

function sidesOf({ change, file }: Edit): Version[] {
  return [baseOf(change, file), file.after].filter((version) => version !== undefined);
}

/** What `undo --change <id> <path>` would choose. */
function stepsOf({ change: { id }, file: { path } }: Edit, files: FileHistory[]): Chosen[] {
  return files
    .map((file) => ({ file, steps: file.steps.filter(({ change }) => change?.id === id) }))
    .filter(({ steps }) => steps.some(({ after }) => after.path === path));
}

function undoableAs(
  { restorations, conflicts: [conflict] }: ReturnType<typeof planUndo>,
  { undo }: Edit,
): Undoable {
  if (!conflict && restorations.length > 0) return { state: 'possible' };
  if (undo.state === 'done') return undo;
  return conflict ? { state: 'conflict', conflict: explained(conflict) } : { state: 'done' };
}

/** At the end of a line, unless that would leave out most of what fits, as with a minified file. */
function cut(diff: string): NonNullable<Edit['diff']> {
  const most = MOST_DIFF_CHARACTERS.edit;
  if (diff.length <= most) return { text: diff, linesLeft: 0 };
  const lineEnd = diff.lastIndexOf('\n', most - 1) + 1;
  const end = lineEnd > most / 2 ? lineEnd : most;
  // A slice would keep the whole diff in memory.
  return {
    text: Buffer.from(diff.slice(0, end)).toString(),
    linesLeft: diff.slice(end).split('\n').length - 1,
  };
}
