import { blobOf, blobsOf, FILE_MODE, type FileEntry, type Version, versionOf } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import { withLock } from '../store/lock.js';
import { readLog } from '../store/log.js';
import { BlobReader } from '../store/objects.js';
import { checkStore } from '../store/setup.js';
import { allSnapshots } from '../store/snapshot.js';
import { purge } from './prune.js';
import { objectSizes } from './sweep.js';

export interface ForgottenVersions {
  /** The paths, in any checkout, that had such a version. */
  paths: string[];
  /** The changes whose undo needs one of them. */
  changes: { id: string; path: string }[];
}

/**
 * Deletes the recorded versions that pass `holdsText`, and the line hashes that were made from them. A version is never
 * edited, since an undo must give exact bytes. The log stays, so their undo says `not-kept`. It reads the whole store.
 */
export function forgetVersions(
  record: ChangeRecord,
  holdsText: (bytes: Buffer) => boolean,
  dryRun: boolean,
): ForgottenVersions {
  if (checkStore(record) === undefined) return { paths: [], changes: [] };
  const doomed = blobsHolding(record, holdsText);
  const isHit = (file: FileEntry): boolean => blobsOf(file).some((blob) => doomed.has(blob));
  const changes = readLog(record).flatMap(({ id, files }) =>
    files.filter(isHit).map(({ path }) => ({ id, path })),
  );
  const present = allSnapshots(record).flatMap((snapshot) => snapshot.files().filter(isHit));
  const paths = [...new Set([...changes, ...present].map(({ path }) => path))].sort();
  if (!dryRun) withLock(record, () => purge(record, paths, doomed));
  return { paths, changes };
}

/** Every object is read, also those that the log no longer names and that no prune has reached yet. */
function blobsHolding(record: ChangeRecord, test: (bytes: Buffer) => boolean): Set<string> {
  const all: Version[] = [...objectSizes(record).keys()].map((id) => versionOf(FILE_MODE, id));
  const read = new BlobReader(record).inTurn(all);
  const holding = all.filter((version) => {
    const bytes = read(version);
    return bytes && test(bytes);
  });
  return new Set(holding.map(blobOf));
}
