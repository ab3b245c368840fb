import { GuardError } from '../../lib/errors.js';
import { blobOf, type Version } from '../rules/change.js';
import { isRecordable } from '../rules/scope.js';
import { steadyNow } from '../store/builtins.js';
import type { BlobReader, BlobWriter } from '../store/objects.js';
import type { Snapshot } from '../store/snapshot.js';
import { Disk, type DiskFile } from './disk.js';
import type { Recording } from './recording.js';

/** The bytes of this many files stay in memory, which spares an edit reading back what it has just stored. */
const MOST_REMEMBERED = 8;

export interface Differences {
  /** New entries for the snapshot, including those whose times alone have changed. Undefined for a file that is gone. */
  updates: Map<string, DiskFile | undefined>;
  /** Time ran out before every candidate was read. */
  unfinished: boolean;
  /** A path's version on disk, as far as this look has seen. */
  versionOf(name: string): Version | undefined;
}

/** Reads the candidates, and stores the bytes of each that differs from the snapshot. */
export function readDifferences(
  { record, limits }: Recording,
  snapshot: Snapshot,
  candidates: Set<string>,
  blobs: { reader: BlobReader; writer: BlobWriter },
): Differences {
  const disk = new Disk(record.checkout);
  const updates: Differences['updates'] = new Map();
  const deadline = steadyNow() + limits.mostReading;
  let unfinished = false;
  for (const name of candidates) {
    if (!isRecordable(name)) continue;
    if (blobs.writer.bytes > limits.mostBytes)
      throw new GuardError('too-large', 'The new files would not fit.');
    unfinished = updates.size > 0 && steadyNow() > deadline;
    if (unfinished) break;
    const stats = disk.lstat(name);
    // A file in a folder that cannot be entered keeps its recorded version.
    if (disk.forbidden.has(name)) continue;
    // Git looks through a link that has replaced a folder, and may take the files behind it for the old ones.
    if (stats?.isSymbolicLink()) for (const inner of snapshot.namesUnder(name)) candidates.add(inner);
    const known = snapshot.version(name);
    const file: DiskFile | undefined =
      stats && known && snapshot.isCurrent(name, stats)
        ? { version: known, stats, seenAt: Date.now() }
        : disk.read(name, stats);
    if (file || known) updates.set(name, file && { ...file, bytes: undefined });
    if (!file?.bytes || (known && blobOf(known) === blobOf(file.version))) continue;
    blobs.writer.add(blobOf(file.version), file.bytes);
    if (updates.size <= MOST_REMEMBERED) blobs.reader.remember(file.version, file.bytes);
  }
  return {
    updates,
    unfinished,
    versionOf: (name) => (updates.has(name) ? updates.get(name)?.version : snapshot.version(name)),
  };
}
