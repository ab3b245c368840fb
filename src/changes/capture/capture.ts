// The part of a scan that holds the lock: reads the candidates, works out who changed each, and commits the result.
import { steadyNow, timeLeft } from '../../lib/caller.js';
import { GuardError } from '../../lib/errors.js';
import { noteGrowth } from '../retention/schedule.js';
import type { OpenCall } from '../rules/attribution.js';
import { blobOf, type Change, type FileEntry, type Version } from '../rules/change.js';
import type { Holding } from '../rules/net-effect.js';
import { isRecordable } from '../rules/scope.js';
import { keepUnreported, openCalls, updateCall } from '../store/calls.js';
import { fileEntry, type IndexEntry, isCurrent, versionIn } from '../store/index-file.js';
import type { Lock } from '../store/lock.js';
import { readLog } from '../store/log.js';
import { BlobReader, BlobWriter } from '../store/objects.js';
import { currentWork } from '../store/prompts.js';
import type { GitPosition, ScanState } from '../store/scan-state.js';
import { Snapshot } from '../store/snapshot.js';
import { writeTransaction } from '../store/transaction.js';
import { bytesInNote, dropNote, readUndoNotes, type UndoNote } from '../undo/note.js';
import { Disk } from './disk.js';
import { groupIntoChanges } from './grouping.js';
import type { Recording } from './recording.js';
import { SecretCopies } from './secret-copies.js';
import { Timeline } from './timeline.js';

/**
 * The contents of this many files are cached, so that an edit's hook need not read back the blobs it has just stored.
 */
const MAX_REMEMBERED = 8;

/** What a scan is told about the call that it is made for. */
export interface ScanOptions {
  /** Adjusts the list of open calls, as by marking those that are ending. */
  calls?(open: OpenCall[]): OpenCall[];
  /**
   * The agent whose hook is scanning. It gets its own changes in the result; other agents' are kept for their next
   * hook.
   */
  reporter?: string;
  holding?: Holding;
  /** The command that is ending may have copied files out of any commit, as `git checkout <commit> -- <path>` does. */
  restores?: boolean;
}

/** One scan of some of a checkout's files. */
export interface Scan extends ScanOptions {
  secret: string;
  /** The state saved by the last scan of the whole checkout. */
  state: ScanState;
  git?: GitPosition;
  /** The commit that was checked out before whatever the scan finds. */
  head?: string;
  candidates: string[];
  /** Existing files that the record starts to cover with this scan. They are not logged as created. */
  adopted?: string[];
  /** Files that the record stops covering. They are not logged as deleted. */
  dropped?: string[];
  /** The ignore rules may have changed, so a file that the snapshot lacks need not be new. */
  rulesChanged?: boolean;
  /** For a change that earlier scans missed, the agents whose commands have run meanwhile. */
  missedBy?(name: string, changedAt: number): string[] | undefined;
}

/** Half of the hook's time is left for storing what was read. */
export function readingDeadline({ limits }: Recording): number {
  return steadyNow() + Math.min(limits.mostReading, timeLeft(Infinity) / 2);
}

/** Brings the snapshot up to date for the scan's files, and logs what had changed. */
export function capture(recording: Recording, lock: Lock, scan: Scan): Change[] {
  const { record } = recording;
  const snapshot = new Snapshot(record);
  const notes = readUndoNotes(record, scan.secret);
  const candidates = new Set([...scan.candidates, ...(scan.adopted ?? []), ...notes.ended.flatMap(pathsOf)]);
  for (const name of [...notes.running.flatMap(pathsOf), ...(scan.dropped ?? [])]) candidates.delete(name);
  if (candidates.size + snapshot.held.length + (scan.dropped?.length ?? 0) === 0 && !snapshot.isNew)
    return [];

  const blobs = { reader: new BlobReader(record), writer: new BlobWriter(record) };
  const store = (version: Version, bytes: Buffer): void => {
    blobs.writer.add(blobOf(version), bytes);
    blobs.reader.remember(version, bytes);
  };
  try {
    const found = readDifferences(recording, snapshot, candidates, blobs, readingDeadline(recording));
    if (found.unfinished && notes.ended.length > 0) throw unfinishedError();
    blobs.writer.finish();
    const open = found.changed.size + snapshot.held.length + notes.ended.length > 0 ? openCalls(record) : [];
    const calls = (scan.calls?.(open) ?? open).map((call) => ({
      ...call,
      ...currentWork(record, call.agent, call.parent),
      // A script that has made a stash is likely to pop it.
      setsAside: call.setsAside || (call.command && scan.git?.stashes.at(-1) !== call.stash),
    }));
    const timeline = new Timeline({ record, scan, snapshot, found, calls, reader: blobs.reader, store });
    const { worktree } = record;
    const context = {
      at: recording.now(),
      worktree,
      sessionOf: recording.sessionOf ?? (() => recording.session),
    };

    const changes: Change[] = [];
    for (const note of notes.ended.filter((ended) => !isLogged(recording, ended))) {
      const files = filesOfUndo(note, (name) => timeline.versionOnDisk(name));
      if (files.length === 0) continue;
      for (const version of files.flatMap(({ before, after }) => [before, after])) {
        const bytes = version && bytesInNote(note, version);
        if (version && bytes) store(version, bytes);
      }
      changes.push(...groupIntoChanges(timeline.advancePastUndo(files), context));
      changes.push({ ...note.change, at: context.at.toISOString(), files });
    }
    const { released, held } = timeline.finish();
    changes.push(...groupIntoChanges(released, context));
    blobs.writer.finish();

    for (const name of scan.dropped ?? []) found.entries.set(name, undefined);
    const isHeldAlike = JSON.stringify(held) === JSON.stringify(snapshot.held);
    if (found.entries.size > 0 || changes.length > 0 || !isHeldAlike || snapshot.isNew) {
      writeTransaction(record, lock, changes, {
        entries: found.entries,
        held: isHeldAlike ? undefined : held,
      });
    }
    for (const { id, done, ending } of timeline.editsFound) if (!ending) updateCall(record, id, { done });
    for (const { folder } of notes.ended) dropNote(folder);
    noteGrowth(record, blobs.writer.bytes);
    const reporter = found.unfinished ? undefined : scan.reporter;
    for (const change of changes.filter(({ undoes }) => !undoes))
      for (const agent of authorsOf(change)) if (agent !== reporter) keepUnreported(record, agent, change);
    // What was read is kept, so the next scan has less to do.
    if (found.unfinished) throw unfinishedError();
    return changes;
  } finally {
    blobs.writer.close();
  }
}

function unfinishedError(): GuardError {
  return new GuardError('too-large', 'There are too many new or changed files to read in one call.', {
    facts: { unfinished: true },
  });
}

/** The agents that made a change, or may have made it. */
export function authorsOf({ agent, candidates = [] }: Change): string[] {
  return agent ? [agent] : candidates;
}

function pathsOf({ change }: UndoNote): string[] {
  return change.files.map(({ path }) => path);
}

/** A long undo leaves one note for each batch of files, all with the same id. */
function isLogged({ record }: Recording, note: UndoNote): boolean {
  const { id, at, worktree } = note.change;
  const paths = new Set(pathsOf(note));
  return readLog(record, { holding: [`"id":"${id}"`], since: new Date(at) }).some(
    (logged) => logged.worktree === worktree && logged.files.some(({ path }) => paths.has(path)),
  );
}

/**
 * The files that an undo really changed. If it was killed between the two halves of a rename, the half that was done is
 * not logged as a rename.
 */
function filesOfUndo(note: UndoNote, versionOnDisk: (name: string) => Version | undefined): FileEntry[] {
  const done = note.done && new Set(note.done);
  const files = note.change.files.filter(
    ({ path, after }) => done?.has(path) ?? versionOnDisk(path) === after,
  );
  const changed = new Set(files.map(({ path }) => path));
  return files.map((file) =>
    file.from === undefined || changed.has(file.from) ? file : { ...file, from: undefined },
  );
}

export interface Differences {
  /** New entries for the snapshot, including those whose times alone have changed. Undefined for a file that is gone. */
  entries: Map<string, IndexEntry | undefined>;
  /** The files whose version differs from the snapshot's. A file that is gone has no version. */
  changed: Map<string, { version?: Version; changedAt: number }>;
  /** Time ran out before every candidate was read. */
  unfinished: boolean;
}

/** Reads the candidates until `deadline`, on the scale of `steadyNow()`, and stores the bytes that are new. */
function readDifferences(
  { record, limits }: Recording,
  snapshot: Snapshot,
  candidates: Set<string>,
  blobs: { reader: BlobReader; writer: BlobWriter },
  deadline: number,
): Differences {
  const disk = new Disk(record.checkout);
  const secretCopies = new SecretCopies(record, disk);
  const found: Differences = { entries: new Map(), changed: new Map(), unfinished: false };
  for (const name of candidates) {
    if (!isRecordable(name)) continue;
    if (blobs.writer.bytes > limits.mostBytes)
      throw new GuardError('too-large', 'The new files would not fit.');
    found.unfinished = found.entries.size > 0 && steadyNow() > deadline;
    if (found.unfinished) break;
    const stats = disk.lstat(name);
    // A file in a folder that cannot be entered keeps its recorded version.
    if (disk.forbidden.has(name)) continue;
    // Git looks through a link that has replaced a folder, and may take the files behind it for the old ones.
    if (stats?.isSymbolicLink()) for (const inner of snapshot.namesUnder(name)) candidates.add(inner);

    const old = snapshot.entry(name);
    const known = old && versionIn(old);
    const file =
      stats && old && isCurrent(old, stats)
        ? { version: versionIn(old), stats, seenAt: Date.now(), bytes: undefined }
        : disk.read(name, stats);
    if (!old && file?.bytes && secretCopies.includes(name, file.bytes)) continue;
    const entry = file && fileEntry(name, file.version, file.stats, file.seenAt);
    if (entry ? !old?.equals(entry) : old) found.entries.set(name, entry);
    if (file?.version === known) continue;
    const changedAt = file ? Number(file.stats.ctimeNs) / 1e6 : Date.now();
    found.changed.set(name, { version: file?.version, changedAt });
    if (!file?.bytes || (known && blobOf(known) === blobOf(file.version))) continue;
    blobs.writer.add(blobOf(file.version), file.bytes);
    if (found.changed.size <= MAX_REMEMBERED) blobs.reader.remember(file.version, file.bytes);
  }
  return found;
}
