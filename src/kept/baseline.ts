import path from 'node:path';
import { newChangeId } from '../changes/capture/grouping.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { currentWork } from '../changes/store/prompts.js';
import { ignoringErrors } from '../lib/errors.js';
import { exists, readNote, removeFile, writeNote } from '../workspace/files.js';
import type { CallContext } from '../writes/call-context.js';
import { newFilesIn, unrecordedFiles } from './at-risk.js';
import {
  MAX_FILES,
  MAX_IN_NOTE,
  retire,
  type Scope,
  type Stamps,
  stampsOf,
  statsOf,
  update,
  wasReset,
  withoutCopied,
} from './baseline-update.js';
import type { Loss } from './calls.js';
import { isLikelyOutput, isSettingsFile } from './rules.js';
import {
  type Copy,
  changedAt,
  isIntact,
  keptFolder,
  makeKeptFolder,
  readCopy,
  removeCopy,
  updateCopy,
  withCopiesLocked,
} from './store.js';

const MAX_FOLDERS = 8;
const MAX_UNREPORTED = 50;

interface Note {
  /** The stamp of each settings file, such as `.env`. Every version of one is kept. */
  stamps: Stamps;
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

/** Brings the baseline up to date. If the check `reports`, returns what has been lost since then. */
export function checkBaseline(context: CallContext, record: ChangeRecord, check: Check): Loss[] {
  const folder = keptFolder(record);
  if (!folder) return [];
  const { extent, found = [], addsSince, since, reports } = check;
  const noteFile = noteFileOf(folder, record);
  const read = (): Note => ({ stamps: [], sizes: [], unreported: [], ...readNote<Note>(noteFile) });
  const isToReport = ({ at, notBy, inTurn }: Unreported): boolean =>
    Boolean(reports && (inTurn || extent === 'note')) &&
    at >= (since ?? Infinity) &&
    notBy !== context.agent.id;

  const listed = extent === 'renew' ? unrecordedFiles(context, record, MAX_FILES) : undefined;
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

/** For a worktree that the agent's command removed. Its files are no loss if the present checkout has the same. */
export function closeBaseline(context: CallContext, present: ChangeRecord, gone: ChangeRecord): Loss[] {
  const folder = keptFolder(present);
  if (!folder || !exists(noteFileOf(folder, gone))) return [];
  return withCopiesLocked(folder, () => {
    const scope = { context, record: gone, folder, baseline: readBaseline(folder, gone) };
    const lost = scope.baseline.files.filter((file) => !isIntact(present.checkout, file));
    const id = retire(scope, withoutCopied(scope, lost));
    removeCopy(folder, scope.baseline.id);
    removeFile(noteFileOf(folder, gone));
    return id ? claimLoss(scope, { id }) : [];
  });
}

function noteFileOf(folder: string, { local }: ChangeRecord): string {
  return path.join(folder, `baseline-${path.basename(local)}.json`);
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

/** This is all that an ordinary command pays for. */
function hasChanged(record: ChangeRecord, note: Note, found: string[]): boolean {
  return (
    stampsOf(record, settingsFilesOf(note, found)).join() !== note.stamps.join() ||
    note.sizes.some(([name, size, at]) => wasReset(name, size, at, statsOf(record, name)))
  );
}

function settingsFilesOf({ stamps }: Note, found: string[]): string[] {
  return [...new Set([...stamps.map(([name]) => name), ...found])].slice(0, MAX_IN_NOTE);
}

/** Marks a copy as reported, unless all of its files were the agent's own or a tool's output. */
function claimLoss(
  { context: { agent }, record, folder }: Scope,
  { id, inTurn }: Omit<Unreported, 'at'>,
): Loss[] {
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
