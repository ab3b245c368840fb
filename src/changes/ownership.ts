// Whose work is in a file: each line's writer, what of it is not committed, and what a change took away.

import { steadyNow, timeLeft } from '../lib/caller.js';
import { inBatches } from '../lib/lists.js';
import { Disk } from './capture/disk.js';
import { headCommit } from './capture/git-position.js';
import {
  committedEntries,
  committedFiles,
  filteredAmong,
  OBJECT_ID,
  readEntries,
  unfilteredVersion,
} from './capture/project.js';
import { Histories, underAny } from './histories.js';
import { blobOf, type Change, isBy, isSameBlob, type Version, versionOf } from './rules/change.js';
import {
  type Committed,
  isAsCommitted,
  lostParts,
  type Part,
  stepsSinceCommit,
  uncommittedParts,
  uncommittedSteps,
} from './rules/committed.js';
import { contentOf, isPlaceholderLine, type ReadVersion, readable } from './rules/content.js';
import { type FileHistory, namesOf, type Step, versionsIn } from './rules/file-history.js';
import { authorOf } from './rules/line-history.js';
import { blobsOfCommit } from './store/checkpoints.js';
import type { ChangeRecord } from './store/location.js';

/** Below this size, going through many versions at once is quick enough. */
const LARGE_BYTES = 256 * 1024;

/** For more files than this, asking git is quicker than searching a commit's listing for each. */
const MAX_LOOKED_UP = 100;
/** The hook's deadline is checked after each batch of this many files. */
const FILES_AT_ONCE = 1000;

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

/** One unit of work. With `line`, a written line; without, a removal or a change to a file that has no lines. */
interface Piece {
  writer?: Change;
  line?: { line: number; text: string };
}

type WriterOf = (text?: string) => Change | undefined;

/**
 * The uncommitted work in these files or folders (`''` is the whole checkout), by file and owner. It covers
 * files with a recorded change: what else is uncommitted is older than the record, and no agent's. Once half of the
 * hook's time is used up, the remaining files get `estimatedWork`, so that a destructive call is still judged in time.
 */
export function uncommittedWork(record: ChangeRecord, paths: string[]): Work[] {
  const deadline = steadyNow() + timeLeft(Infinity) / 2;
  const histories = new Histories(record, paths);
  const [wanted, head] = [underAny(paths), headCommit(record)];
  const named = histories.files.filter((file) => namesOf(file).some(wanted));
  const entries = new Map(
    committedEntries(record, head, named.flatMap(namesOf)).map((entry) => [entry.name, entry]),
  );
  const unread = new Map(
    [...entries].map(([name, { mode, id }]) => [name, { version: versionOf(mode, id) }]),
  );
  const files = named.filter(({ now }) => !isSameBlob(now.version, unread.get(now.path)?.version));
  return [...inBatches(files, FILES_AT_ONCE)].flatMap((batch) => {
    if (steadyNow() > deadline) return estimatedWork(batch, head, unread);
    const stored = readEntries(
      record,
      batch.flatMap(namesOf).flatMap((name) => entries.get(name) ?? []),
    );
    return exactWork(
      batch,
      head,
      committedVersions(record, head, batch, histories.blobs.read, stored),
      histories,
    );
  });
}

/**
 * A cheap estimate that reads no contents: everyone who changed a file since its commit is taken to own work in it,
 * even if none of their lines is left.
 */
function estimatedWork(
  files: FileHistory[],
  head: string | undefined,
  commit: Map<string, Committed>,
): Work[] {
  return files.flatMap((file) => {
    const committed = committedAs(file, commit);
    const steps = uncommittedSteps(file, { head, file: committed });
    const pieces: Piece[] = steps.map((step) => ({ writer: authorOf(step) }));
    // What differed from the commit before the first of those steps is no agent's.
    const isFromCommit = steps[0] && isSameBlob(steps[0].before.version, committed?.version);
    return byOwner(file.now.path, isFromCommit ? pieces : [...pieces, {}]);
  });
}

function exactWork(
  files: FileHistory[],
  head: string | undefined,
  commit: Map<string, Committed>,
  histories: Histories,
): Work[] {
  const { read } = histories.blobs;
  // A rename is work even if the bytes are as committed.
  const changed = files.filter((file) => !isAsCommitted(file.now.version, commit.get(file.now.path), read));
  histories.blobs.load(changed.flatMap(({ steps }) => steps[0]?.before.version ?? []));
  const inTurn = histories.blobs.inTurn(changed.flatMap(versionsIn));
  return changed.flatMap((file) => {
    const tracked = histories.tracked(file, inTurn);
    const committed = committedAs(file, commit);
    const steps = stepsSinceCommit(file, committed, head);
    const writerOf = ownerOfGitLines(file, steps, read);
    const parts = uncommittedParts(file, tracked, { head, file: committed });
    const pieces = parts.map((part) => pieceOf(part, tracked.lines[part.index ?? -1]?.text, writerOf));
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
  });
}

/**
 * The uncommitted work that these changes of one call took away, other than that of `agent` and its
 * subagents. What a later part of the same change put back is not lost. Line numbers are those from before the change.
 */
export function lostWork(record: ChangeRecord, changes: Change[], agent?: string): LostWork[] {
  const isOthers = ({ writer }: Piece): boolean => !writer || agent === undefined || !isBy(writer, agent);
  return changes.flatMap((change) => {
    const { head, files, undoes } = change;
    const existed = undoes ? [] : files.filter(({ before }) => before);
    const mayLookUp = head && OBJECT_ID.test(head) && existed.length > 0 && existed.length <= MAX_LOOKED_UP;
    const idOf = mayLookUp ? blobsOfCommit(record, head) : undefined;
    const paths = existed.flatMap(({ path, before = '' }) => (idOf?.(path) === blobOf(before) ? [] : path));
    if (paths.length === 0) return [];
    const histories = new Histories(record, paths);
    const { read } = histories.blobs;
    const hit = histories.files.flatMap((file) => upToChange(file, change) ?? []);
    histories.blobs.load(hit.flatMap(({ step }) => step.before.version ?? []));
    const cut = hit.map(({ file }) => file);
    const { commit, unknown } = idOf
      ? committedInStore(cut, idOf, histories)
      : { commit: new Map(), unknown: cut };
    for (const [path, committed] of committedVersions(record, head, unknown, read))
      commit.set(path, committed);

    return hit.flatMap(({ step, file }) => {
      const committed = committedAs(file, commit);
      if (isAsCommitted(step.before.version, committed, read)) return [];
      const reverted = isAsCommitted(step.after.version, committed, read);
      const how = step.after.version ? (reverted ? 'reverted' : 'overwritten') : 'deleted';
      const old = contentOf(step.before.version, read).lines;
      const loss = { step, old, reverted, commit: { head, file: committed } };
      const writerOf = ownerOfGitLines(file, file.steps.slice(0, file.steps.indexOf(step)), read);
      const pieces = lostParts(file, histories.tracked(file), loss).map((part) =>
        pieceOf(part, old[part.index ?? -1], writerOf),
      );
      return byOwner(step.before.path, pieces.filter(isOthers)).map(
        (work): LostWork => ({ ...work, change, how }),
      );
    });
  });
}

/** The step that a change made in an existing file, and the file's history up to the change's last part. */
function upToChange(
  history: FileHistory,
  { id, at, byGit }: Change,
): { step: Step; file: FileHistory } | undefined {
  const steps = history.steps.slice(0, history.steps.findLastIndex(({ change }) => change?.id === id) + 1);
  const step = steps.find(({ change }) => change?.id === id && change.at === at && change.byGit === byGit);
  return step?.before.version ? { step, file: { steps, now: (steps.at(-1) ?? step).after } } : undefined;
}

/** Takes committed versions from the store where it has them, which saves asking git for those files. */
function committedInStore(
  files: FileHistory[],
  idOf: (name: string) => string | undefined,
  { blobs }: Histories,
) {
  const found = files.flatMap((file) => {
    const path = namesOf(file).find(idOf);
    const id = path && idOf(path);
    return path ? { file, path, version: versionsIn(file).find((known) => blobOf(known) === id) } : [];
  });
  blobs.load(found.flatMap(({ version }) => version ?? []));
  const commit = new Map<string, Committed>();
  for (const { path, version } of found)
    if (version) commit.set(path, { version, bytes: blobs.read(version) });
  return { commit, unknown: found.filter(({ path }) => !commit.get(path)?.bytes).map(({ file }) => file) };
}

function textsOf(version: Version | undefined, read: ReadVersion): Set<string> {
  return new Set(contentOf(version, read).lines.map((text) => text.trimEnd()));
}

/**
 * Returns a function that names the owner of an uncommitted line with no recorded writer. If the line predates the
 * record or came from an old stash, it has none. Otherwise git brought it from a commit, as in a merge, and it belongs
 * to whoever ran git.
 */
function ownerOfGitLines(file: FileHistory, steps: Step[], read: ReadVersion): WriterOf {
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
  commit = committedFiles(record, head, files.flatMap(namesOf)),
): Map<string, Committed> {
  const unseen = files.flatMap((file) => {
    const path = namesOf(file).find((name) => commit.has(name));
    const committed = path === undefined ? undefined : commit.get(path);
    if (path === undefined || !committed?.bytes) return [];
    const wasOnDisk = versionsIn(file).some((version) => isSameBlob(version, committed.version));
    return wasOnDisk ? [] : { path, file };
  });
  const filtered = filteredAmong(record, unseen);
  for (const { path, file } of unseen) {
    const version = head && filtered.has(path) && unfilteredVersion(record, file, { head, path }, read);
    if (version) commit.set(path, { version, bytes: read(version) });
  }
  return commit;
}

function pieceOf({ change, index = -1 }: Part, text: string | undefined, writerOf: WriterOf): Piece {
  const line =
    text === undefined || isPlaceholderLine(text) ? undefined : { line: index + 1, text: readable(text) };
  return { writer: change ?? writerOf(text), line };
}

function byOwner(path: string, pieces: Piece[]): Work[] {
  const owners = new Map<string | undefined, Work>();
  for (const { writer, line } of pieces) {
    const { agent, parent } = writer ?? {};
    const work = owners.get(agent) ?? { path, agent, parent, certain: false, lines: [], changes: [] };
    owners.set(work.agent, work);
    if (line) work.lines.push(line);
    if (writer && !work.changes.includes(writer)) work.changes.push(writer);
    work.certain ||= writer?.certainty === 'named';
  }
  return [...owners.values()];
}
