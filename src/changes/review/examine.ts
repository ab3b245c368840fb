// Reads the versions of the latest edits, to compare them, plan an undo of each, and add them up by scope.
import { isUnder } from '../../lib/relative-paths.js';
import { exists } from '../../workspace/files.js';
import { SESSIONS_DIR } from '../../workspace/layout.js';
import { Disk } from '../capture/disk.js';
import { baseOf } from '../diffs.js';
import { Histories } from '../histories.js';
import { type HistoryPart, historySplitter, NetEffects } from '../net.js';
import { blobOf, type Change, type Version } from '../rules/change.js';
import { explained } from '../rules/conflict.js';
import { contentOf } from '../rules/content.js';
import { type FileHistory, versionsIn } from '../rules/file-history.js';
import { LineHistory } from '../rules/line-history.js';
import { type ChangeRecord, recordAt } from '../store/location.js';
import { type BlobReader, blobSizes } from '../store/objects.js';
import type { Chosen } from '../undo/choose.js';
import { planUndo } from '../undo/plan.js';
import type { Comparer } from './compare.js';
import { isIn } from './listing.js';
import type { Edit, NetFile, ReviewedFile, Undoable, Writers } from './types.js';
import type { Uncommitted } from './uncommitted.js';

const MAX_FILES = 500;
/** Each batch starts git twice, and has its files' present bytes in memory. */
const AT_ONCE = { files: 100, bytes: 16 * 1024 ** 2 };
const MAX_STEPS = 100;
const MAX_BYTES = { file: 4 * 1024 ** 2, all: 32 * 1024 ** 2 };

/** Fills in the edits of the first of `files`. The others stay as they are, and say `unchecked`. */
export class Examination {
  private bytesLeft = MAX_BYTES.all;
  readonly writers: Writers = new Map();

  /** `logEnd` is the last lines of the log. */
  constructor(
    private readonly own: ChangeRecord,
    private readonly logEnd: Change[],
    private readonly comparer: Comparer,
  ) {}

  /** `files` are those of one worktree. `uncommitted` is absent where git cannot say what is committed there. */
  run(worktree: string | undefined, files: ReviewedFile[], uncommitted?: Uncommitted): void {
    const { own } = this;
    const recent = new Set(this.logEnd.map(({ id }) => id));
    const record = recordAt(own, worktree);
    const latest = files.filter(({ edits }) => recent.has(edits[0]?.change.id ?? '')).slice(0, MAX_FILES);
    // The store still has the versions of a worktree that is gone, so its diffs can be shown.
    const place = record ?? { ...own, checkout: worktree ?? own.checkout, worktree };
    for (const batch of batchesOf(latest, new Disk(place.checkout)))
      if (this.bytesLeft > 0 && this.comparer.hasTime) this.examine(place, batch, uncommitted);
    if (!record || !exists(record.checkout))
      for (const edit of files.flatMap(({ edits }) => edits)) edit.undo = { state: 'worktree-gone' };
  }

  private examine(record: ChangeRecord, listed: ReviewedFile[], uncommitted?: Uncommitted): void {
    const { comparer } = this;
    const isOwn = record === this.own;
    const edits = listed.flatMap((file) => file.edits);
    const histories = new Histories(record, [...new Set(edits.map(({ file }) => file.path))], this.logEnd);
    const recent = histories.files.map(({ steps, now }) => ({ steps: steps.slice(-MAX_STEPS), now }));
    const sizes = blobSizes(record, [...recent.flatMap(versionsIn), ...edits.flatMap(sidesOf)]);
    const sizeOf = (version?: Version): number => (version && sizes.get(blobOf(version))) || 0;
    const files = recent.map((file) => this.affordablePart(file, sizeOf));
    histories.preload(files.filter(({ steps }) => steps.length > 0));
    const { blobs } = histories;
    const split = historySplitter(record, this.logEnd[0]?.at ?? '');
    for (const file of listed) {
      const touched = new Set<FileHistory>();
      let areAllWhole = file.editsLeft === 0;
      for (const edit of file.edits) {
        const chosen = stepsOf(edit, files);
        const pair = { path: edit.file.path, before: baseOf(edit.change, edit.file), after: edit.file.after };
        // A history that was cut in the middle of a long command has only part of the edit.
        const isWhole = chosen.some(({ steps }) =>
          steps.some(({ before }) => before.version === pair.before),
        );
        const larger = Math.max(...sidesOf(edit).map(sizeOf));
        if (isWhole && comparer.hasTime) {
          edit.undo = undoableAs(planUndo(record, { histories, chosen, shared: [] }), edit);
          Object.assign(edit, comparer.compare(pair, blobs.read));
        } else {
          areAllWhole = false;
          if (larger > MAX_BYTES.file / 4) edit.bytes = larger;
        }
        for (const { file: history } of chosen) touched.add(history);
      }
      file.isExamined = areAllWhole && !file.edits.some((edit) => uncommitted?.leftOut.has(edit.file.path));
      for (const history of touched) {
        for (const part of file.isExamined ? split(history) : []) this.addUp(file, part, blobs, uncommitted);
        if (isOwn && isUnder(history.now.path, SESSIONS_DIR)) this.noteWriters(history, blobs);
      }
    }
  }

  /** Adds to each scope its committed or untracked work in this file. Uncommitted work is added separately. */
  private addUp(listed: ReviewedFile, part: HistoryPart, blobs: BlobReader, git?: Uncommitted): void {
    const { path, version } = part.now;
    const isTracked = part.isCommitted || (git && (!version || git.isTracked(path)));
    const ids = new Set(listed.edits.map(({ change }) => change.id));
    const isWanted = (change: Change): boolean =>
      ids.has(change.id) && (part.isCommitted || !isTracked || Boolean(git?.mayBeCommitted(change, path)));
    const isBlockedHere = (file: NetFile): boolean =>
      file.state === 'blocked' && file.path === path && file.changes[0]?.worktree === listed.worktree;
    const [effects, state] = [new NetEffects(part, blobs), isTracked ? 'committed' : 'untracked'] as const;
    for (const scope of listed.scopes.values()) {
      const net = effects.of((change) => isIn(scope, change) && isWanted(change));
      if (net) scope.files.push({ ...this.comparer.netFile(net, state, blobs.read), listed });
      // Work that cannot be committed alone has no diff against the commit. It is shown against what it builds on.
      const blocked = git?.blocked.has(path) && !part.isCommitted && scope.files.find(isBlockedHere);
      const own =
        blocked && effects.of((change) => isIn(scope, change) && !git?.mayBeCommitted(change, path));
      if (own) Object.assign(blocked, this.comparer.compare(own, blobs.read));
    }
  }

  private noteWriters({ steps, now }: FileHistory, { read }: BlobReader): void {
    if (!now.version || this.writers.has(now.path)) return;
    const textsOf = ({ version }: { version?: Version }): string[] => contentOf(version, read).lines;
    const { lines } = LineHistory.from(steps[0]?.before ?? now, textsOf, steps);
    this.writers.set(now.path, [...new Set(lines.map(({ origin }) => origin.writer))]);
  }

  /**
   * The latest steps whose versions fit the byte budget. That is enough to plan their undos, which never depend on
   * earlier steps.
   */
  private affordablePart({ steps, now }: FileHistory, sizeOf: (version?: Version) => number): FileHistory {
    const room = Math.min(MAX_BYTES.file, this.bytesLeft);
    let [start, bytes] = [steps.length, sizeOf(now.version)];
    while (start > 0 && bytes + sizeOf(steps[start - 1]?.before.version) <= room)
      bytes += sizeOf(steps[--start]?.before.version);
    if (start < steps.length) this.bytesLeft -= bytes;
    return { steps: steps.slice(start), now };
  }
}

function* batchesOf(files: ReviewedFile[], disk: Disk): Generator<ReviewedFile[]> {
  let [start, bytes] = [0, 0];
  for (const [index, { path }] of files.entries()) {
    bytes += Number(disk.lstat(path)?.size ?? 0);
    const end = index + 1;
    if (end < files.length && end - start < AT_ONCE.files && bytes < AT_ONCE.bytes) continue;
    yield files.slice(start, end);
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
