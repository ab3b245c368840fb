// Reads from the log all that is known of some files, following their renames.
import { Disk } from './capture/disk.js';
import { type Change, isUnder, type Version } from './rules/change.js';
import { type FileHistory, fileHistories, versionsIn } from './rules/file-history.js';
import { type Line, weave } from './rules/line-history.js';
import type { ChangeRecord } from './store/location.js';
import { needleFor, readLog } from './store/log.js';
import { BlobReader } from './store/objects.js';
import { checkStore } from './store/setup.js';

/** The log, or the part of it that holds one of some texts. Empty if nothing has been recorded. */
export function readChanges(record: ChangeRecord, filter?: Parameters<typeof readLog>[1]): Change[] {
  return checkStore(record) === undefined ? [] : readLog(record, filter);
}

/** A test for being one of these paths, or under one. */
export function underAny(paths: string[]): (name: string) => boolean {
  if (paths.length < 8) return (name) => paths.some((path) => isUnder(name, path));
  const all = new Set(paths);
  return (name) => {
    for (let end = name.length; end > 0; end = name.lastIndexOf('/', end - 1))
      if (all.has(name.slice(0, end))) return true;
    return all.has('');
  };
}

export function needlesFor(paths: string[]): string[] | undefined {
  return paths.includes('') ? undefined : paths.map(needleFor);
}

export class Histories {
  readonly files: FileHistory[];
  readonly blobs: BlobReader;
  private readonly weaves = new Map<FileHistory, Line[]>();

  /**
   * `paths` are files or folders of the record's checkout. Each history ends at what is on disk now.
   * Given `logEnd`, the last lines of the log, the histories begin there and the log is not read.
   */
  constructor(record: ChangeRecord, paths: string[], logEnd?: Change[]) {
    this.blobs = new BlobReader(record);
    const disk = new Disk(record.checkout);
    const { changes, wanted } = withRenames(record, paths, logEnd);
    const onDisk = (name: string): Version | undefined => {
      const file = disk.read(name);
      if (file?.bytes) this.blobs.remember(file.version, file.bytes);
      return file?.version;
    };
    this.files = fileHistories(changes, onDisk, wanted);
  }

  /** Reads these files' versions ahead, so that they cost one run of git between them. */
  preload(files: FileHistory[]): void {
    this.blobs.load(files.flatMap(versionsIn));
  }

  lines(history: FileHistory): Line[] {
    if (!this.weaves.has(history)) {
      this.preload([history]);
      this.weaves.set(history, weave(history, this.blobs.read));
    }
    return this.weaves.get(history) ?? [];
  }
}

function withRenames(
  record: ChangeRecord,
  given: string[],
  logEnd?: Change[],
): { changes: Change[]; wanted(name: string): boolean } {
  const paths = [...given];
  for (;;) {
    const changes = (logEnd ?? readChanges(record, { holding: needlesFor(paths) })).filter(
      ({ worktree }) => worktree === record.worktree,
    );
    const wanted = underAny(paths);
    const others = changes.flatMap(({ files }) =>
      files.flatMap(({ path, from }) => {
        if (from === undefined || wanted(path) === wanted(from)) return [];
        return wanted(path) ? from : path;
      }),
    );
    if (others.length === 0) return { changes, wanted };
    for (const name of new Set(others)) paths.push(name);
  }
}
