// Whose work is in a file: each line's writer, what of it is not committed, and what a change took away.

import { steadyNow, timeLeft } from '../lib/caller.js';
import { Disk } from './capture/disk.js';
import { filteredAmong, unfilteredVersion } from './capture/filters.js';
import { headCommit } from './capture/git-position.js';
import { committedEntries, committedFiles, OBJECT_ID } from './capture/project.js';
import { Histories, underAny } from './histories.js';
import { blobOf, type Change, isBy, type Version, versionOf } from './rules/change.js';
import {
  type Committed,
  isAsCommitted,
  lostParts,
  stepsSinceCommit,
  uncommittedParts,
  uncommittedSteps,
} from './rules/committed.js';
import { contentOf, isStandIn, type ReadVersion, readable } from './rules/content.js';
import { type FileHistory, namesOf, type Step, versionsIn } from './rules/file-history.js';
import { authorOf } from './rules/line-history.js';
import { blobsOfCommit } from './store/checkpoints.js';
import type { ChangeRecord } from './store/location.js';

/** Below this size, going through many versions at once is quick enough. */
const LARGE_BYTES = 256 * 1024;

/** For more files than this, asking git is quicker than searching a commit's listing for each. */
const MOST_LOOKED_UP = 100;
/** The hook's deadline is checked after each batch of this many files. */
const FILES_AT_ONCE = 2000;

/** One owner's work in one file. */
export interface Work {
  path: string;
  /** Undefined for the person's work, and for work whose owner is not known. */
  agent?: string;
  parent?: string;
  /** Whether any of it is `named`. Otherwise it is only likely to be this agent's. */
  certain: boolean;
  /** The lines that the owner wrote or contributed to, numbered from 1. None if the file is binary, or the owner only removed some. */
  lines: { line: number; text: string }[];
  /** The recorded changes that it comes from. */
  changes: Change[];
}

export interface LostWork extends Work {
  /** The change that took it away, which `undo --change` takes back. */
  change: Change;
  /** `reverted`: the file is as committed again. `overwritten`: any other edit that removed the lines. */
  how: 'deleted' | 'reverted' | 'overwritten';
}

/** A piece of work: a line that was written, or without one, a removal or a change to a file with no lines. */
interface Piece {
  writer?: Change;
  line?: { line: number; text: string };
}

/**
 * The uncommitted work in these files or folders (`''` is the whole checkout), by file and owner. It covers
 * files with a recorded change: what else is uncommitted is older than the record, and no agent's. Once half of the
 * hook's time is used up, the remaining files get `roughWork`, so that a destructive call is still judged in time.
 */
export function uncommittedWork(record: ChangeRecord, paths: string[]): Work[] {
  const deadline = steadyNow() + timeLeft(Infinity) / 2;
  const histories = new Histories(record, paths);
  const [wanted, head] = [underAny(paths), headCommit(record)];
  const files = histories.files.filter((file) => namesOf(file).some(wanted));
  const found: Work[][] = [];
  while (files.length > 0 && steadyNow() < deadline)
    found.push(exactWork(record, histories, files.splice(0, FILES_AT_ONCE), head));
  return [...found.flat(), ...roughWork(record, files, head)];
}

/** Reads no version: whoever has changed a file since its commit owns work in it, even if none of their lines is left. */
function roughWork(record: ChangeRecord, files: FileHistory[], head: string | undefined): Work[] {
  const entries = committedEntries(record, head, files.flatMap(namesOf));
  const commit = new Map(entries.map(({ name, mode, id }) => [name, { version: versionOf(mode, id) }]));
  return files.flatMap((file) => {
    const { path, version = '' } = file.now;
    if (blobOf(version) === blobOf(commit.get(path)?.version ?? '')) return [];
    const committed = committedAs(file, commit);
    const steps = uncommittedSteps(file, { head, file: committed });
    const pieces: Piece[] = steps.map((step) => ({ writer: authorOf(step) }));
    // What differed from the commit before the first of those steps is no agent's.
    const isFromCommit =
      steps[0] && blobOf(steps[0].before.version ?? '') === blobOf(committed?.version ?? '');
    return byOwner(path, isFromCommit ? pieces : [...pieces, {}]);
  });
}

function exactWork(
  record: ChangeRecord,
  histories: Histories,
  files: FileHistory[],
  head: string | undefined,
): Work[] {
  const { read } = histories.blobs;
  const commit = committedVersions(record, head, files, read);
  // A rename is work even if the bytes are as committed.
  const changed = files.filter((file) => !isAsCommitted(file.now.version, commit.get(file.now.path), read));
  histories.blobs.load(changed.flatMap(({ steps }) => steps[0]?.before.version ?? []));
  return Array.from(histories.trackedEach(changed), ([file, tracked]) => {
    const committed = committedAs(file, commit);
    const steps = stepsSinceCommit(file, committed, head);
    const writerOf = gitRunnerOf(file, steps, read);
    const pieces = uncommittedParts(file, tracked, { head, file: committed }).map(
      ({ change, index = -1 }): Piece => {
        const text = tracked.lines[index]?.text;
        return { writer: change ?? writerOf(text), line: numbered(text, index) };
      },
    );
    // Lines that were removed before the record began.
    const [first] = file.steps;
    if (committed && first?.change?.head === head) {
      const [oldest, present] = [textsOf(first?.before.version, read), textsOf(file.now.version, read)];
      const texts = [...textsOf(committed.version, () => committed.bytes)];
      if (texts.some((text) => !oldest.has(text) && !present.has(text))) pieces.push({});
    }
    // A rename, or a new file with nothing in it.
    const moved = steps.findLast(({ before, after }) => before.path !== after.path);
    const unexplained = pieces.length === 0 && file.now.version ? steps.at(-1) : undefined;
    const step = (commit.has(file.now.path) ? undefined : moved) ?? unexplained;
    if (step && !step.change?.byGit && !step.change?.undoes) pieces.push({ writer: step.change });
    return byOwner(file.now.path, pieces);
  }).flat();
}

/**
 * The uncommitted work that these changes of one call took away, other than that of `agent` and its
 * subagents. What a later part of the same change put back is not lost. Line numbers are those from before the change.
 */
export function lostWork(record: ChangeRecord, changes: Change[], agent?: string): LostWork[] {
  return changes.flatMap((change) => {
    const { head, files, undoes } = change;
    const existed = undoes ? [] : files.filter(({ before }) => before);
    const mayLookUp = head && OBJECT_ID.test(head) && existed.length > 0 && existed.length <= MOST_LOOKED_UP;
    const idOf = mayLookUp ? blobsOfCommit(record, head) : undefined;
    const paths = existed
      .filter(({ path, before = '' }) => idOf?.(path) !== blobOf(before))
      .map(({ path }) => path);
    if (paths.length === 0) return [];
    const histories = new Histories(record, paths);
    const hit = histories.files.flatMap(({ steps }) => {
      const step = steps.find(
        ({ change: other }) =>
          other?.id === change.id && other.at === change.at && other.byGit === change.byGit,
      );
      const upToEnd = steps.slice(0, steps.findLastIndex((other) => other.change?.id === change.id) + 1);
      return step?.before.version
        ? { step, file: { steps: upToEnd, now: (upToEnd.at(-1) ?? step).after } }
        : [];
    });
    const { read } = histories.blobs;
    // The store has the bytes of a committed version that was once on disk, and a new file has none.
    const recorded = new Map<string, Version>();
    const unknown = hit.flatMap(({ file }) => {
      if (!idOf) return file;
      const path = namesOf(file).find(idOf);
      if (path === undefined) return [];
      const id = idOf(path);
      const version = versionsIn(file).find((known) => blobOf(known) === id);
      if (version) recorded.set(path, version);
      return version ? [] : file;
    });
    histories.blobs.load([...recorded.values(), ...hit.flatMap(({ step }) => step.before.version ?? [])]);
    const notKept = hit.filter(({ file }) =>
      namesOf(file).some((name) => recorded.has(name) && !read(recorded.get(name) ?? '')),
    );
    const commit = committedVersions(record, head, [...unknown, ...notKept.map(({ file }) => file)], read);
    for (const [path, version] of recorded)
      if (!commit.has(path)) commit.set(path, { version, bytes: read(version) });

    return hit.flatMap(({ step, file }) => {
      const committed = committedAs(file, commit);
      if (isAsCommitted(step.before.version, committed, read)) return [];
      const reverted = isAsCommitted(step.after.version, committed, read);
      const how = step.after.version ? (reverted ? 'reverted' : 'overwritten') : 'deleted';
      const old = contentOf(step.before.version, read).lines;
      const loss = { step, old, reverted, commit: { head, file: committed } };
      const writerOf = gitRunnerOf(file, file.steps.slice(0, file.steps.indexOf(step)), read);
      const others = lostParts(file, histories.tracked(file), loss)
        .map(({ change: writer, index = -1 }) => ({ change: writer ?? writerOf(old[index]), index }))
        .filter((part) => !part.change || agent === undefined || !isBy(part.change, agent))
        .map(({ change: writer, index = -1 }): Piece => ({ writer, line: numbered(old[index], index) }));
      return byOwner(step.before.path, others).map((work): LostWork => ({ ...work, change, how }));
    });
  });
}

function textsOf(version: Version | undefined, read: ReadVersion): Set<string> {
  return new Set(contentOf(version, read).lines.map((text) => text.trimEnd()));
}

/**
 * A line with no writer is older than the record, as is one from an old stash. Or else git brought it from a commit,
 * as in a merge, and it is the work of whoever ran git.
 */
function gitRunnerOf(
  file: FileHistory,
  steps: Step[],
  read: ReadVersion,
): (text?: string) => Change | undefined {
  const ranGit = steps.findLast(({ change }) => change?.byGit)?.change;
  const unstashed = steps.filter(({ change }) => change?.fromStash).map(({ after }) => after.version);
  const older = ranGit
    ? [file.steps[0]?.before.version, ...unstashed].map((version) => textsOf(version, read))
    : [];
  return (text = '') => (older.some((texts) => texts.has(text.trimEnd())) ? undefined : ranGit);
}

/** For a hook that does not ask what was lost: keeps the checkpoints of large files from falling behind. */
export function advanceCheckpoints(record: ChangeRecord, changes: Change[]): void {
  const disk = new Disk(record.checkout);
  const paths = changes.flatMap(({ files }) => files.map(({ path }) => path));
  const large = paths.filter((path) => (disk.lstat(path)?.size ?? 0) >= LARGE_BYTES);
  if (large.length === 0) return;
  const histories = new Histories(record, large);
  for (const file of histories.files) histories.tracked(file);
}

/** The file as committed, which may be under a name that it had before a rename. */
export function committedAs(file: FileHistory, commit: Map<string, Committed>): Committed | undefined {
  return namesOf(file)
    .map((name) => commit.get(name))
    .find(Boolean);
}

/** These files as a commit has them, by path, in the form that they have in the checkout. */
export function committedVersions(
  record: ChangeRecord,
  head: string | undefined,
  files: FileHistory[],
  read: ReadVersion,
): Map<string, Committed> {
  const commit = committedFiles(record, head, files.flatMap(namesOf));
  const unseen = files.flatMap((file) => {
    const path = namesOf(file).find((name) => commit.has(name));
    const committed = path === undefined ? undefined : commit.get(path);
    if (path === undefined || !committed?.bytes) return [];
    const wasOnDisk = versionsIn(file).some((version) => blobOf(version) === blobOf(committed.version));
    return wasOnDisk ? [] : { path, file };
  });
  const filtered = filteredAmong(
    record,
    unseen.map(({ path }) => path),
  );
  for (const { path, file } of unseen) {
    const version = head && filtered.has(path) && unfilteredVersion(record, file, { head, path }, read);
    if (version) commit.set(path, { version, bytes: read(version) });
  }
  return commit;
}

function numbered(text: string | undefined, index: number): Piece['line'] {
  return text === undefined || isStandIn(text) ? undefined : { line: index + 1, text: readable(text) };
}

function byOwner(path: string, pieces: Piece[]): Work[] {
  const owners = new Map<string | undefined, Work>();
  for (const { writer, line } of pieces) {
    const work = owners.get(writer?.agent) ?? {
      path,
      agent: writer?.agent,
      parent: writer?.parent,
      certain: false,
      lines: [],
      changes: [],
    };
    owners.set(work.agent, work);
    if (line) work.lines.push(line);
    if (writer && !work.changes.includes(writer)) work.changes.push(writer);
    work.certain ||= writer?.certainty === 'named';
  }
  return [...owners.values()];
}
