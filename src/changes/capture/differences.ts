import { steadyNow } from '../../lib/caller.js';
import { GuardError } from '../../lib/errors.js';
import { blobOf, type Version } from '../rules/change.js';
import { isRecordable } from '../rules/scope.js';
import { fileEntry, type IndexEntry, isCurrent, versionIn } from '../store/index-file.js';
import type { BlobReader, BlobWriter } from '../store/objects.js';
import type { Snapshot } from '../store/snapshot.js';
import { Disk } from './disk.js';
import type { Recording } from './recording.js';
import { SecretCopies } from './secret-copies.js';

/** The bytes of this many files stay in memory, which spares an edit reading back what it has just stored. */
const MOST_REMEMBERED = 8;

export interface Differences {
  /** New entries for the snapshot, including those whose times alone have changed. Undefined for a file that is gone. */
  entries: Map<string, IndexEntry | undefined>;
  /** The files whose version differs from the snapshot's. A file that is gone has no version. */
  changed: Map<string, { version?: Version; changedAt: number }>;
  /** Time ran out before every candidate was read. */
  unfinished: boolean;
}

/** Reads the candidates until `deadline`, on the scale of `steadyNow()`, and stores the bytes that are new. */
export function readDifferences(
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
    if (found.changed.size <= MOST_REMEMBERED) blobs.reader.remember(file.version, file.bytes);
  }
  return found;
}
