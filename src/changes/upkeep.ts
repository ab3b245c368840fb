// Edits to what has been recorded, other than pruning: forgetting files and prompts, and filing changes in a session.
import { allArchivedVersions } from './authorship/archive.js';
import { formerNames } from './authorship/committed-writers.js';
import { otherNames, underAny } from './histories.js';
import { purge } from './retention/prune.js';
import { blobsOf, type Change, type FileEntry, isBy, withoutFiles } from './rules/change.js';
import type { ChangeRecord } from './store/location.js';
import { withLock } from './store/lock.js';
import { needleFor, readLog, rewriteLog } from './store/log.js';
import { editPrompts, type Prompt } from './store/prompts.js';
import { checkStore } from './store/setup.js';
import { allSnapshots } from './store/snapshot.js';

export type { Prompt };

export interface ForgottenFiles {
  /** The paths that had recorded versions, with those that they were renamed from or to. */
  paths: string[];
  changes: number;
  versions: number;
  /** Other files that have had identical contents. Those blobs stay in the store, since these files still need them. */
  alsoIn: string[];
}

/** Drops every recorded version of these files or folders, in every checkout. The files themselves stay. */
export function forgetFiles(record: ChangeRecord, paths: string[], dryRun = false): ForgottenFiles {
  if (checkStore(record) === undefined) return { paths: [], changes: 0, versions: 0, alsoIn: [] };
  if (dryRun) return survey(record, paths).found;
  return withLock(record, () => {
    const { found, isForgotten, doomed } = survey(record, paths);
    // The bytes go first. If this is cut short, the log still says which they were, and a second run finishes.
    purge(record, found.paths, doomed);
    rewriteLog(record, (change) => withoutFiles(change, isForgotten));
    return found;
  });
}

function survey(
  record: ChangeRecord,
  given: string[],
): { found: ForgottenFiles; isForgotten(path: string): boolean; doomed: Set<string> } {
  const changes = readLog(record);
  const entries: FileEntry[] = [
    ...changes.flatMap(({ files }) => files),
    ...Array.from(allArchivedVersions(record), ({ path }) => ({ path })),
    ...allSnapshots(record).flatMap((snapshot) => [...snapshot.held, ...snapshot.files()]),
  ];
  const names = [...given, ...given.flatMap((name) => formerNames(record, name))];
  const isForgotten = withOtherNames(names, entries);
  const theirs = entries.filter(({ path }) => isForgotten(path));
  const doomed = new Set(theirs.flatMap(blobsOf));
  const versions = doomed.size;
  const sharing = entries.filter(
    (file) => !isForgotten(file.path) && blobsOf(file).some((id) => doomed.has(id)),
  );
  for (const id of sharing.flatMap(blobsOf)) doomed.delete(id);
  const pathsIn = (files: FileEntry[]): string[] => [...new Set(files.map(({ path }) => path))].sort();
  const touched = new Set(
    changes.filter(({ files }) => files.some(({ path }) => isForgotten(path))).map(({ id }) => id),
  );
  const found = { paths: pathsIn(theirs), changes: touched.size, versions, alsoIn: pathsIn(sharing) };
  return { found, isForgotten, doomed };
}

function withOtherNames(paths: string[], entries: FileEntry[]): (path: string) => boolean {
  const wanted = underAny(paths);
  const more = otherNames(entries, wanted);
  return more.length > 0 ? withOtherNames([...paths, ...more], entries) : wanted;
}

/** Passes each recorded prompt through `edit`, where undefined deletes it. Returns how many that alters. */
export function forgetInPrompts(
  record: ChangeRecord,
  edit: (prompt: Prompt) => string | undefined,
  dryRun = false,
): number {
  if (checkStore(record) === undefined) return 0;
  return dryRun ? editPrompts(record, edit, true) : withLock(record, () => editPrompts(record, edit));
}

/** Files into `session` the changes that these agents and their subagents made while none was active. Returns how many. */
export function adoptChanges(record: ChangeRecord, agents: string[], session: string): number {
  if (agents.length === 0 || checkStore(record) === undefined) return 0;
  const adopted = new Set<string>();
  const adopt = (change: Change): Change => {
    if (change.session !== undefined || !agents.some((agent) => isBy(change, agent))) return change;
    adopted.add(change.id);
    return { ...change, session };
  };
  withLock(record, () => rewriteLog(record, adopt, { holding: agents.map(needleFor) }));
  return adopted.size;
}
