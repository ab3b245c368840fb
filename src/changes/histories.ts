import { Disk } from './capture/disk.js';
import { groupIntoChanges } from './capture/grouping.js';
import type { Change, FileEntry, Version } from './rules/change.js';
import { contentOf } from './rules/content.js';
import { type FileHistory, type FileState, fileHistories, versionsIn } from './rules/file-history.js';
import { LineHistory } from './rules/line-history.js';
import { readCheckpoint, writeCheckpoint } from './store/checkpoints.js';
import type { ChangeRecord } from './store/location.js';
import { needleFor, readLog } from './store/log.js';
import { BlobReader } from './store/objects.js';
import { checkStore } from './store/setup.js';
import { Snapshot } from './store/snapshot.js';

/**
 * Costs are measured in lines processed: the overhead of reading one version, and the total that justifies a
 * checkpoint.
 */
const STEP_COST = 500;
const CHECKPOINT_WORK = 10_000;

/** The log, or the part of it that holds one of some texts. Empty if nothing has been recorded. */
export function readChanges(record: ChangeRecord, filter?: Parameters<typeof readLog>[1]): Change[] {
  return checkStore(record) === undefined ? [] : readLog(record, filter);
}

/**
 * What the calls that are still running in this checkout have changed so far, as it would be logged now. Read it after
 * the log, so that a step which is logged in between is not seen twice.
 */
export function heldChanges(record: ChangeRecord): Change[] {
  const steps = new Snapshot(record).held;
  if (steps.length === 0 || checkStore(record) === undefined) return [];
  const context = { at: new Date(), worktree: record.worktree, sessionOf: () => undefined };
  return groupIntoChanges(steps, context).filter(({ certainty }) => certainty !== 'outside');
}

/** A test for being one of these paths, or under one. */
export function underAny(paths: string[]): (name: string) => boolean {
  const all = new Set(paths);
  return (name) => {
    for (let end = name.length; end > 0; end = name.lastIndexOf('/', end - 1))
      if (all.has(name.slice(0, end))) return true;
    return all.has('');
  };
}

/** The paths that are not wanted, but that a wanted file was renamed from or to. */
export function otherNames(files: FileEntry[], wanted: (name: string) => boolean): string[] {
  const renames = files.flatMap(({ path, from }) =>
    from === undefined || wanted(path) === wanted(from) ? [] : [path, from],
  );
  return [...new Set(renames)].filter((name) => !wanted(name));
}

export function needlesFor(paths: string[]): string[] | undefined {
  return paths.includes('') ? undefined : paths.map(needleFor);
}

export class Histories {
  readonly files: FileHistory[];
  readonly blobs: BlobReader;
  private readonly held: Set<Change>;
  private readonly disk: Disk;

  /**
   * `paths` are files or folders of the record's checkout. Each history ends at what is on disk now.
   * Given `logEnd`, the last lines of the log, the histories begin there and the log is not read.
   */
  constructor(
    private readonly record: ChangeRecord,
    paths: string[],
    logEnd?: Change[],
  ) {
    this.blobs = new BlobReader(record);
    this.disk = new Disk(record.checkout);
    const { changes, held, wanted } = withRenames(record, paths, logEnd);
    this.held = new Set(held);
    this.files = fileHistories(changes, (name) => this.onDisk(name), wanted);
  }

  /** For a file that the record has no change of: one unseen step that leads to what is on disk. */
  asFound(path: string): FileHistory {
    const now = { path, version: this.onDisk(path) };
    return { steps: [{ order: 0, before: { path }, after: now }], now };
  }

  private onDisk(name: string): Version | undefined {
    const file = this.disk.read(name);
    if (file?.bytes) this.blobs.remember(file.version, file.bytes);
    return file?.version;
  }

  /** Reads these files' versions ahead, so that they cost one run of git between them. */
  preload(files: FileHistory[]): void {
    this.blobs.load(files.flatMap(versionsIn));
  }

  /**
   * Replays a history from its checkpoint, and saves a new checkpoint if that would spare later readers enough work.
   */
  tracked(history: FileHistory, read = this.blobs.inTurn(versionsIn(history))): LineHistory {
    const { steps, now } = history;
    const textsOf = (state: FileState): string[] => contentOf(state.version, read).lines;
    const checkpoint = readCheckpoint(this.record, steps, textsOf);
    const tracked = checkpoint.tracked ?? LineHistory.from(steps[0]?.before ?? now, textsOf);
    // Steps that are not in the log yet may still be attributed differently, so a checkpoint must not include them.
    const recorded = steps.findLastIndex(({ change }) => change && !this.held.has(change)) + 1;
    let work = 0;
    for (const [done, step] of steps.entries()) {
      if (done < checkpoint.steps) continue;
      tracked.advance(step);
      work += tracked.lines.length + STEP_COST;
      if (done + 1 === recorded && work >= CHECKPOINT_WORK && !checkpoint.isAhead)
        writeCheckpoint(this.record, steps.slice(0, recorded), tracked);
    }
    return tracked;
  }
}

function withRenames(
  record: ChangeRecord,
  paths: string[],
  logEnd?: Change[],
): { changes: Change[]; held: Change[]; wanted(name: string): boolean } {
  const logged = logEnd ?? readChanges(record, { holding: needlesFor(paths) });
  const held = heldChanges(record);
  const changes = [...logged.filter(({ worktree }) => worktree === record.worktree), ...held];
  const wanted = underAny(paths);
  const entries = changes.flatMap(({ files }) => files);
  const others = otherNames(entries, wanted);
  return others.length > 0 ? withRenames(record, [...paths, ...others], logEnd) : { changes, held, wanted };
}
