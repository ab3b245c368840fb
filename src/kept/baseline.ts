// A script does not say what it will destroy. So each checkout has a baseline: one copy, updated in place, that holds
// its unrecorded files as they were when the turn began. A version that the checkout no longer has moves from there
// into a copy of its own, which is reported if the change looks like a loss.
// Reading the baseline would slow every command, so a short note lists the files that are checked around each one.
// The rest are checked when the turn ends.
import fs from 'node:fs';
import path from 'node:path';
import { newChangeId } from '../changes/capture/grouping.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { isUnread } from '../changes/store/objects.js';
import { currentWork } from '../changes/store/prompts.js';
import { Snapshot } from '../changes/store/snapshot.js';
import { steadyNow, timeLeft } from '../lib/caller.js';
import { ignoringErrors } from '../lib/errors.js';
import { exists, listFolder, lstatOf, readNote, readText, writeNote } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, stampOf } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { newFilesIn, unrecordedFiles } from './at-risk.js';
import type { Loss } from './calls.js';
import { ownFiles } from './own-files.js';
import {
  hasCollapsed,
  inPriorityOrder,
  isDatabase,
  isLikelyOutput,
  isSettingsFile,
  keepsEveryLine,
  MOST_COPY_BYTES,
} from './rules.js';
import {
  bytesFile,
  type Copy,
  changedAt,
  forgottenTest,
  isIntact,
  type KeptFile,
  keptFolder,
  makeKeptFolder,
  publishCopy,
  readCopies,
  readCopy,
  storeFile,
  updateCopy,
  withCopiesLocked,
} from './store.js';

/** Each of these costs every command a `stat`. */
const MAX_IN_NOTE = 50;
const MAX_FOLDERS = 8;
const MOST_FILES = 1000;
const MAX_FILE_BYTES = 100 * 1024 * 1024;
const LARGE_FILE_BYTES = 10 * 1024 * 1024;
const MAX_SETTINGS_BYTES = 256 * 1024;
/** What is not copied in this time is left for the next turn. */
const MAX_COPY_MS = 3000;
const MAX_UNREPORTED = 50;

interface Note {
  /** The stamp of each settings file, such as `.env`. Every version of one is kept. */
  stamps: [name: string, stamp: string][];
  /** The other files that are checked around every command. */
  sizes: [name: string, size: number, changedAt: number][];
  unreported: Unreported[];
}

/** A copy of lost files. One agent's hook may be the first to see what another's command did. */
interface Unreported {
  id: string;
  at: number;
  /** An agent that cannot be the cause, because it had no command running at the time. */
  notBy?: string;
  /** The files were lost at some time in a turn, and not during any one command. */
  inTurn?: boolean;
}

export interface Check {
  /** `note` checks the files in the note, and `all` the whole baseline. `renew` also copies what is new or changed. */
  extent: 'note' | 'all' | 'renew';
  /** `.env*` files that the baseline may lack. */
  found?: string[];
  /** Files that have appeared since this time are added, in the folders that are likely to get any. */
  addsSince?: number;
  /** When the agent's command began or, for a wider check, its turn. Undefined if the agent cannot be the cause. */
  since?: number;
  reports?: boolean;
}

/** What one check works on. */
interface Scope {
  context: CallContext;
  record: ChangeRecord;
  folder: string;
  baseline: Copy;
}

/** Brings the baseline up to date. If the check `reports`, returns what has been lost since then. */
export function checkBaseline(context: CallContext, record: ChangeRecord, check: Check): Loss[] {
  const folder = keptFolder(record);
  if (!folder) return [];
  const { extent, found = [], addsSince, since, reports } = check;
  const noteFile = path.join(folder, `baseline-${path.basename(record.local)}.json`);
  const read = (): Note => ({ stamps: [], sizes: [], unreported: [], ...readNote<Note>(noteFile) });
  const isToReport = ({ at, notBy, inTurn }: Unreported): boolean =>
    Boolean(reports && (inTurn || extent === 'note')) &&
    at >= (since ?? Infinity) &&
    notBy !== context.agent.id;

  const listed = extent === 'renew' ? unrecordedFiles(context, record, MOST_FILES) : undefined;
  const isDue = (note: Note): boolean => hasChanged(record, note, found) || note.unreported.some(isToReport);
  const first = read();
  const added = addsSince === undefined ? [] : addedFiles(context, record, first, addsSince);
  const isNeeded = extent === 'note' ? isDue(first) : exists(noteFile);
  const unrecorded = listed ?? added;
  if (!isNeeded && unrecorded.length === 0) return [];

  return withCopiesLocked(makeKeptFolder(record), () => {
    const note = read();
    const scope = { context, record, folder, baseline: readBaseline(folder, record) };
    const settings = settingsFilesOf(note, found);
    // Taken first, so that a change during the check is seen by the next.
    const stamps = stampsOf(record, settingsFilesOf(note, [...found, ...unrecorded.filter(isSettingsFile)]));
    const noted = [...settings, ...note.sizes.map(([name]) => name)];
    const isGone = (name: string): boolean => !exists(path.join(record.checkout, name));
    // A command that removed one file may have removed many, and one notice should name them all.
    const isWide = extent !== 'note' || (since !== undefined && noted.some(isGone));
    const { files, lost } = update(scope, {
      checks: (name) => isWide || noted.includes(name),
      wanted: [...settings, ...unrecorded],
      dropsOthers: listed !== undefined,
    });
    const notBy = since === undefined ? context.agent.id : undefined;
    const fresh = lost ? [{ id: lost, at: Date.now(), notBy, inTurn: extent !== 'note' }] : [];
    const pending = [...note.unreported, ...fresh];
    const stamped = new Set(stamps.map(([name]) => name));
    const others = files
      .filter((file) => file.sha256 && !stamped.has(file.path) && !isLikelyOutput(file.path, file.mode))
      .slice(0, MAX_IN_NOTE);
    writeNote(noteFile, {
      stamps,
      sizes: others.map((file) => [file.path, file.size ?? 0, changedAt(file)]),
      unreported: pending.filter((entry) => !isToReport(entry)).slice(-MAX_UNREPORTED),
    } satisfies Note);
    return pending.filter(isToReport).flatMap((entry) => claimLoss(scope, entry));
  });
}

export function readBaseline(folder: string, { local }: ChangeRecord): Copy {
  const id = newChangeId(`baseline ${path.basename(local)}`);
  return readCopy(folder, id) ?? { id, kind: 'baseline', at: '', files: [] };
}

/** Only the top of the checkout and the folders of the noted files are looked at, since this runs before each command. */
function addedFiles(context: CallContext, record: ChangeRecord, note: Note, since: number): string[] {
  const noted = [...note.stamps, ...note.sizes].map(([name]) => name);
  const folders = [...new Set(['.', ...noted.map((name) => path.posix.dirname(name))])].slice(0, MAX_FOLDERS);
  return newFilesIn(context, record, folders, since).filter(
    (name) => !noted.includes(name) && !isLikelyOutput(name),
  );
}

function statsOf({ checkout }: ChangeRecord, name: string): fs.Stats | undefined {
  return ignoringErrors(() => lstatOf(path.join(checkout, name)));
}

function stampsOf(record: ChangeRecord, names: string[]): Note['stamps'] {
  return [...new Set(names)].flatMap((name): Note['stamps'] => {
    const stats = statsOf(record, name);
    return stats ? [[name, stampOf(stats)]] : [];
  });
}

/** This is all that an ordinary command pays for. */
function hasChanged(record: ChangeRecord, note: Note, found: string[]): boolean {
  return (
    stampsOf(record, settingsFilesOf(note, found)).join() !== note.stamps.join() ||
    note.sizes.some(([name, size, at]) => wasReset(name, size, at, statsOf(record, name)))
  );
}

/** A database that is made afresh may be as large as the one that had the data. */
function wasReset(name: string, size: number, at: number, now: fs.Stats | undefined): boolean {
  return hasCollapsed(size, now?.size) || (isDatabase(name) && (now?.birthtimeMs ?? 0) > at);
}

function settingsFilesOf({ stamps }: Note, found: string[]): string[] {
  return [...new Set([...stamps.map(([name]) => name), ...found])].slice(0, MAX_IN_NOTE);
}

interface Update {
  checks(name: string): boolean;
  /** The files whose present versions are to be kept, most valuable first. */
  wanted: string[];
  /** Unchanged files that are not wanted leave the baseline. */
  dropsOthers: boolean;
}

/** Returns the baseline's new files, and the id of the copy that has the lost ones. */
function update(scope: Scope, { checks, wanted, dropsOthers }: Update): { files: KeptFile[]; lost?: string } {
  const { context, record, folder, baseline } = scope;
  const isWanted = new Set(wanted);
  const [lost, replaced, staying]: [KeptFile[], KeptFile[], KeptFile[]] = [[], [], []];
  for (const file of baseline.files) {
    if (!checks(file.path)) staying.push(file);
    else if (isLost(scope, file)) lost.push(file);
    else if (!isWanted.has(file.path)) staying.push(...(dropsOthers ? [] : [file]));
    else {
      const stats = statsOf(record, file.path);
      const isSame = stats && isIntact(record.checkout, file);
      if (isSame) staying.push({ ...file, stamp: stampOf(stats) });
      else replaced.push(file);
    }
  }
  const { moved, gone } = findMoved(scope, withoutCopied(scope, lost));
  const lostId = retire(scope, gone);
  staying.push(...moved.filter((file) => !staying.some((other) => other.path === file.path)));
  retire(scope, replaced);
  const files = inPriorityOrder([...staying, ...addFiles(scope, staying, wanted)], (file) => file.path);
  if (JSON.stringify(files) !== JSON.stringify(baseline.files))
    updateCopy(folder, {
      ...baseline,
      at: context.guard.now().toISOString(),
      worktree: record.worktree,
      files,
    });
  return { files, lost: lostId };
}

/** Tools rewrite ignored files all the time, so only a settings file counts as lost when some of its lines are. */
function isLost({ record, folder, baseline }: Scope, file: KeptFile): boolean {
  const stats = statsOf(record, file.path);
  if (stats && stampOf(stats) === file.stamp) return false;
  if (
    !stats?.isFile() ||
    !isSettingsFile(file.path) ||
    Math.max(stats.size, file.size ?? 0) > MAX_SETTINGS_BYTES
  )
    return wasReset(file.path, file.size ?? 0, changedAt(file), stats);
  const bytes = bytesFile(folder, baseline, file);
  const now = ignoringErrors(() => readText(path.join(record.checkout, file.path)));
  return bytes !== undefined && !keepsEveryLine(readText(bytes) ?? '', now ?? '');
}

/** Leaves out the files that a call or an undo has already copied. Those are reported with that copy. */
function withoutCopied({ context, record, folder }: Scope, lost: KeptFile[]): KeptFile[] {
  if (lost.length === 0) return [];
  const copied = readCopies(folder)
    .filter(({ kind, worktree }) => (kind === 'call' || kind === 'undo') && worktree === record.worktree)
    .flatMap(({ files }) => files);
  // The artifacts of a session that has ended may have gone to the archive.
  const isOfEndedSession = (name: string): boolean =>
    name.startsWith(`${SESSIONS_DIR}/`) && name.split('/')[1] !== context.active?.id;
  return lost.filter(
    (file) =>
      !isOfEndedSession(file.path) &&
      !copied.some((other) => other.path === file.path && changedAt(other) >= changedAt(file)),
  );
}

/** Tells the files that were only renamed, which are given their new paths, from those that are gone. */
function findMoved({ context, record }: Scope, lost: KeptFile[]): { moved: KeptFile[]; gone: KeptFile[] } {
  const [moved, gone]: [KeptFile[], KeptFile[]] = [[], []];
  if (lost.length === 0) return { moved, gone };
  const siblings = [...new Set(lost.map((file) => path.posix.dirname(file.path)))].flatMap((above) =>
    listFolder(path.join(record.checkout, above)).map(({ name }) => path.posix.join(above, name)),
  );
  // A rename keeps all of the stamp but its last part, the change time.
  const identity = (stamp = ''): string => stamp.replace(/\S+$/, '');
  const places = stampsOf(record, [...siblings, ...(unrecordedFiles(context, record, MOST_FILES) ?? [])]);
  const present = new Map(places.map(([name, stamp]) => [identity(stamp), name]));
  for (const file of lost) {
    const name = present.get(identity(file.stamp));
    if (name) moved.push({ ...file, path: name });
    else gone.push(file);
  }
  return { moved, gone };
}

/**
 * Moves these versions from the baseline to a new copy, and returns its id. Hard links mean that it takes no extra
 * space.
 */
function retire({ context, record, folder, baseline }: Scope, versions: KeptFile[]): string | undefined {
  const files = versions.filter((file) => bytesFile(folder, baseline, file));
  if (files.length === 0) return undefined;
  const at = context.guard.now().toISOString();
  const head = { id: newChangeId(), kind: 'version', at, endedAt: at, worktree: record.worktree } as const;
  publishCopy(folder, head, (draft) => {
    for (const name of new Set(files.map(({ sha256 = '' }) => sha256)))
      fs.linkSync(path.join(folder, baseline.id, name), path.join(draft, name));
    return files;
  });
  return head.id;
}

/** Stores the wanted files that the baseline lacks, as far as its limits allow. */
function addFiles(
  { context, record, folder, baseline }: Scope,
  held: KeptFile[],
  wanted: string[],
): KeptFile[] {
  const { guard, agent } = context;
  const isHeld = new Set(held.map((file) => file.path));
  const names = [...new Set(wanted)].filter((name) => !isHeld.has(name));
  if (names.length === 0) return [];
  const [snapshot, isOwn] = [new Snapshot(record), ownFiles(guard.workspace, agent)];
  const holdsForgotten = forgottenTest(guard.workspace, record.checkout);
  const deadline = steadyNow() + timeLeft(MAX_COPY_MS);
  let room = held.reduce((left, { size = 0 }) => left - size, MOST_COPY_BYTES);
  const place = path.join(folder, baseline.id);
  fs.mkdirSync(place, { recursive: true, mode: 0o700 });
  // Large files come last, smallest first, so that a data set leaves room for the rest.
  const weightOf = (stats?: fs.Stats): number => Math.max(stats?.size ?? 0, LARGE_FILE_BYTES);
  const queue = names
    .map((name) => ({ name, stats: statsOf(record, name) }))
    .sort((a, b) => weightOf(a.stats) - weightOf(b.stats));
  return queue.flatMap(({ name, stats }, index): KeptFile | [] => {
    const file = path.join(record.checkout, name);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return [];
    if (!isUnread(snapshot.version(name) ?? '') && snapshot.entry(name)) return [];
    const mostBytes = isLikelyOutput(name, stats.mode) ? LARGE_FILE_BYTES : MAX_FILE_BYTES;
    if (stats.size > Math.min(room, mostBytes) || steadyNow() > deadline) return [];
    if (physicalPath(path.dirname(file)) !== path.dirname(file)) return [];
    // Store an entry without contents, so that the file is not read again until it changes.
    if (holdsForgotten(name)) return { path: name, type: 'file', stamp: stampOf(stats) };
    // If this fails, the next turn tries again, and a call that names the file makes a copy of its own or is stopped.
    const stored = ignoringErrors(() => storeFile(file, place, index < MAX_IN_NOTE, deadline));
    room -= stored?.size ?? 0;
    const madeBy = isOwn(file, stats) ? (agent.parent ?? agent.id) : undefined;
    return stored ? { path: name, madeBy, ...stored } : [];
  });
}

/** Marks a copy as reported, unless all of its files were the agent's own or a tool's output. */
function claimLoss({ context: { agent }, record, folder }: Scope, { id, inTurn }: Unreported): Loss[] {
  const copy = readCopy(folder, id);
  const files = (copy?.files ?? []).map((file) => {
    // What one conversation's command made, and another's has made again, is a test run's scratch file.
    const isRemade = file.madeBy !== undefined && !isSettingsFile(file.path) && statsOf(record, file.path);
    return { ...file, own: file.madeBy === (agent.parent ?? agent.id) || Boolean(isRemade) || undefined };
  });
  const lost = files.filter(({ own }) => !own);
  const names = lost.flatMap((file) => (isLikelyOutput(file.path, file.mode) ? [] : file.path));
  if (!copy || names.length === 0) return [];
  const { turn } = currentWork(record, agent.id, agent.parent);
  // A loss found only at the end of a turn may be the person's doing, so no agent is recorded as its cause.
  const cause = inTurn ? {} : { agent: agent.id, parent: agent.parent, turn };
  ignoringErrors(() => updateCopy(folder, { ...copy, ...cause, files, reported: true }));
  return [{ id, names }];
}
