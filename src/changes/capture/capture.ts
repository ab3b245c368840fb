import type { Replacement } from '../../hosts/hook-event.js';
import { GuardError } from '../../lib/errors.js';
import type { Attribution, OpenCall } from '../rules/attribution.js';
import { blobOf, type Change, type FileEntry, modeOf, type Version, versionOf } from '../rules/change.js';
import { fingerprint, textBeforeEdit } from '../rules/expected.js';
import { commit } from '../store/commit.js';
import type { Lock } from '../store/lock.js';
import { readLog } from '../store/log.js';
import { BlobReader, BlobWriter, blobId } from '../store/objects.js';
import { noteGrowth } from '../store/prune.js';
import type { ScanState } from '../store/scan-state.js';
import { Snapshot } from '../store/snapshot.js';
import { bytesInNote, dropNote, readUndoNotes, type UndoNote } from '../undo/note.js';
import { type Differences, readDifferences } from './differences.js';
import { groupIntoChanges } from './grouping.js';
import { broughtByGit } from './placed-by-git.js';
import type { Recording } from './recording.js';

/** File times come from a coarser clock than `Date`, and may lag it. */
const CLOCK_SLACK_MS = 50;

/** One look at some of a checkout's files. */
export interface Look {
  secret: string;
  state: ScanState;
  /** The commit that was checked out before whatever the look finds. */
  head?: string;
  candidates: string[];
  /** Files that the record begins to cover. They are not new for that. */
  adopted?: string[];
  /** Files that it stops covering. They are not deleted for that. */
  dropped?: string[];
  /** Other files too may have only now stopped being ignored. */
  rulesChanged: boolean;
  /** Called after the files are read: the shim opens a call without the lock, but cannot close one that changed a file. */
  calls(): OpenCall[];
  /** The replacements of the edit that is reporting, by path. */
  edits?: Map<string, Replacement[]>;
  restores?: boolean;
}

/** A stretch of what happened: the versions that some files reached, by the undo of `note` or else by `calls`. */
interface Stage {
  versions: Map<string, Version | undefined>;
  note?: UndoNote;
  withoutEdit?: boolean;
}

/** Brings the snapshot up to date for the look's files, and logs what had changed. */
export function capture(recording: Recording, lock: Lock, look: Look): Change[] {
  const { record } = recording;
  const snapshot = new Snapshot(record);
  const notes = readUndoNotes(record, look.secret);
  const pathsOf = (list: UndoNote[]): string[] =>
    list.flatMap(({ change }) => change.files.map(({ path }) => path));
  const candidates = new Set([...look.candidates, ...(look.adopted ?? []), ...pathsOf(notes.ended)]);
  for (const name of [...pathsOf(notes.running), ...(look.dropped ?? [])]) candidates.delete(name);

  const blobs = { reader: new BlobReader(record), writer: new BlobWriter(record) };
  try {
    const found = readDifferences(recording, snapshot, candidates, blobs);
    if (found.unfinished && notes.ended.length > 0) throw unfinishedError();
    const calls = look.calls();
    const store = (version: Version, bytes: Buffer): void => {
      blobs.writer.add(blobOf(version), bytes);
      blobs.reader.remember(version, bytes);
    };
    const isLogged = ({ change: { id, at, worktree } }: UndoNote): boolean =>
      readLog(record, { holding: [`"id":"${id}"`], since: new Date(at) }).some(
        (logged) => logged.worktree === worktree,
      );
    const stages: Stage[] = [
      ...notes.ended.filter((note) => !isLogged(note)).flatMap((note) => undoStages(note, found, store)),
      { versions: versionsBeforeEdit(look, calls, found, blobs.reader, store), withoutEdit: true },
      { versions: new Map([...found.updates].map(([name, file]) => [name, file?.version])) },
    ];
    blobs.writer.finish();
    const changes = changesOf(recording, look, stages, { snapshot, found, calls, reader: blobs.reader });

    for (const name of look.dropped ?? []) found.updates.set(name, undefined);
    if (found.updates.size > 0 || changes.length > 0 || snapshot.isNew) {
      const index = snapshot.with(found.updates);
      lock.confirm();
      commit(record, changes, index);
    }
    for (const { folder } of notes.ended) dropNote(folder);
    noteGrowth(record, blobs.writer.bytes);
    // What was read is kept, so the next look has less to do.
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

type Store = (version: Version, bytes: Buffer) => void;

/** What an undo found, and then what it left, in the files that it did change. */
function undoStages(note: UndoNote, found: Differences, store: Store): Stage[] {
  const done = note.done && new Set(note.done);
  const files = note.change.files.filter(
    ({ path, after }) => done?.has(path) ?? found.versionOf(path) === after,
  );
  for (const version of files.flatMap(({ before, after }) => [before, after])) {
    const bytes = version && bytesInNote(note, version);
    if (version && bytes) store(version, bytes);
  }
  return [
    { versions: new Map(files.map(({ path, before }) => [path, before])) },
    { versions: new Map(files.map(({ path, after }) => [path, after])), note },
  ];
}

/** Somebody may save a file while an edit to it waits for approval. What the edit itself found tells the two apart. */
function versionsBeforeEdit(
  look: Look,
  calls: OpenCall[],
  found: Differences,
  reader: BlobReader,
  store: Store,
): Stage['versions'] {
  const versions: Stage['versions'] = new Map();
  for (const { path, expected } of calls.find(({ ending }) => ending === 'reported')?.names ?? []) {
    const [replacements, after] = [look.edits?.get(path), found.updates.get(path)?.version];
    const bytes = expected && replacements && after && reader.read(after);
    if (!bytes || fingerprint(bytes.toString()) === expected || !Buffer.from(bytes.toString()).equals(bytes))
      continue;
    const text = textBeforeEdit(bytes.toString(), replacements);
    if (text === undefined) continue;
    const version = versionOf(modeOf(after), blobId(Buffer.from(text)));
    store(version, Buffer.from(text));
    versions.set(path, version);
  }
  return versions;
}

interface Seen {
  snapshot: Snapshot;
  found: Differences;
  calls: OpenCall[];
  reader: BlobReader;
}

function changesOf(recording: Recording, look: Look, stages: Stage[], seen: Seen): Change[] {
  const { record, session } = recording;
  const { snapshot, found, reader } = seen;
  const at = recording.now().toISOString();
  const { scannedAt } = look.state;
  const adopted = new Set(look.adopted);
  const changedAt = (name: string): number => Number(found.updates.get(name)?.stats.ctimeNs ?? 0) / 1e6;
  const isComplete = scannedAt !== undefined && !snapshot.isNew;
  const isSilent = ({ path, before, from }: FileEntry, { certainty }: Attribution): boolean => {
    if (certainty === 'named' && !adopted.has(path)) return false;
    // With an incomplete snapshot, nothing says when a difference arose, nor what was running then.
    if (!isComplete) return true;
    if (adopted.has(path)) return !from;
    return !before && !from && look.rulesChanged && changedAt(path) < scannedAt - CLOCK_SLACK_MS;
  };

  const reached = new Map<string, Version | undefined>();
  return stages.flatMap(({ versions, note, withoutEdit }) => {
    const entries: FileEntry[] = [];
    for (const [path, after] of versions) {
      const before = reached.has(path) ? reached.get(path) : snapshot.version(path);
      if (before !== after) entries.push({ path, before, after });
      reached.set(path, after);
    }
    if (entries.length === 0) return [];
    if (note) return [{ ...note.change, at, files: filesOfUndo(note, versions) }];
    return groupIntoChanges(entries, {
      calls: seen.calls.filter(({ ending }) => !withoutEdit || ending !== 'reported'),
      read: reader.read,
      common: { at, session, worktree: record.worktree, head: look.head },
      brought: (unnamed) =>
        broughtByGit(record, isComplete ? unnamed : [], {
          state: look.state,
          read: reader.read,
          changedAt,
          restores: Boolean(look.restores),
        }),
      isSilent,
    }).map((change) =>
      recording.sessionOf ? { ...change, session: recording.sessionOf(change.agent) } : change,
    );
  });
}

/** An undo that was killed between the two halves of a rename did not make one. */
function filesOfUndo({ change }: UndoNote, changed: Stage['versions']): FileEntry[] {
  return change.files
    .filter(({ path }) => changed.has(path))
    .map((file) => (file.from === undefined || changed.has(file.from) ? file : { ...file, from: undefined }));
}
