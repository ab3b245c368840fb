// Edits to what has been recorded, other than pruning: forgetting files and prompts, and filing changes in a session.
import { allArchivedVersions, dropArchive } from './authorship/archive.js';
import { formerNames } from './authorship/committed-writers.js';
import { underAny } from './histories.js';
import { cancelPrune } from './retention/prune.js';
import { blobsOf, removeObjects, snapshots } from './retention/sweep.js';
import { blobOf, type Change, type FileEntry, isBy } from './rules/change.js';
import { dropCheckpoints } from './store/checkpoints.js';
import type { ChangeRecord } from './store/location.js';
import { withLock } from './store/lock.js';
import { needleFor, readLog, rewriteLog } from './store/log.js';
import { editPrompts, type Prompt } from './store/prompts.js';
import { checkStore } from './store/setup.js';

export type { Prompt };

export interface ForgottenFiles {
  /** The paths that had recorded versions, with those that they were renamed from or to. */
  paths: string[];
  changes: number;
  versions: number;
  /** Other files that have had the very same bytes, which stay stored for their sake. */
  alsoIn: string[];
}

/** Drops every recorded version of these files or folders, in every checkout. The files themselves stay. */
export function forgetFiles(record: ChangeRecord, paths: string[], dryRun = false): ForgottenFiles {
  if (checkStore(record) === undefined) return { paths: [], changes: 0, versions: 0, alsoIn: [] };
  return dryRun
    ? survey(record, paths).found
    : withLock(record, () => {
        const { found, isForgotten, doomed } = survey(record, paths);
        cancelPrune(record);
        dropCheckpoints(record);
        for (const name of found.paths) dropArchive(record, name);
        // The bytes go first. If this is cut short, the log still says which they were, and a second run finishes.
        removeObjects(record, doomed, (work) => work(new Set()));
        rewriteLog(record, (change) => {
          const files = change.files.filter(({ path }) => !isForgotten(path));
          if (files.length === change.files.length) return change;
          return files.length > 0 ? { ...change, files } : undefined;
        });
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
    ...snapshots(record).flatMap(({ held }) => held),
    ...Array.from(allArchivedVersions(record), ({ path }) => ({ path })),
    ...snapshots(record).flatMap((snapshot) =>
      snapshot.namesUnder('').map((path) => ({ path, after: snapshot.version(path) })),
    ),
  ];
  const isForgotten = withOtherNames(
    [...given, ...given.flatMap((name) => formerNames(record, name))],
    entries,
  );
  const blobsIn = (files: FileEntry[]): string[] => blobsOf({ files });
  const theirs = entries.filter(({ path }) => isForgotten(path));
  const doomed = new Set(blobsIn(theirs));
  const versions = doomed.size;
  const sharing = entries.filter(
    ({ path, before, after }) =>
      !isForgotten(path) && [before, after].some((version) => version && doomed.has(blobOf(version))),
  );
  for (const id of blobsIn(sharing)) doomed.delete(id);
  const pathsIn = (files: FileEntry[]): string[] => [...new Set(files.map(({ path }) => path))].sort();
  const touched = new Set(
    changes.filter(({ files }) => files.some(({ path }) => isForgotten(path))).map(({ id }) => id),
  );
  return {
    found: { paths: pathsIn(theirs), changes: touched.size, versions, alsoIn: pathsIn(sharing) },
    isForgotten,
    doomed,
  };
}

function withOtherNames(paths: string[], entries: FileEntry[]): (path: string) => boolean {
  const wanted = underAny(paths);
  const more = entries.flatMap(({ path, from }) =>
    from !== undefined && wanted(path) !== wanted(from) ? [path, from] : [],
  );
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
