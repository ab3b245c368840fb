import { snapshots } from './retention/sweep.js';
import { blobOf, type Version } from './rules/change.js';
import type { ChangeRecord } from './store/location.js';
import { readLog } from './store/log.js';
import { BlobReader } from './store/objects.js';
import { checkStore } from './store/setup.js';

/** Versions are read this many at a time: enough to keep the runs of git few, and few enough to bound memory. */
const BATCH = 64;

/** The paths of which some recorded version, in any checkout, passes `test`. It reads the whole store. */
export function versionsHolding(record: ChangeRecord, test: (bytes: Buffer) => boolean): string[] {
  if (checkStore(record) === undefined) return [];
  const blobs = new Map<string, { version: Version; paths: Set<string> }>();
  const add = (path: string, version: Version | undefined): void => {
    if (!version) return;
    const blob = blobs.get(blobOf(version)) ?? { version, paths: new Set() };
    blobs.set(blobOf(version), blob);
    blob.paths.add(path);
  };
  for (const { path, from, before, after } of readLog(record).flatMap(({ files }) => files)) {
    add(from ?? path, before);
    add(path, after);
  }
  for (const snapshot of snapshots(record))
    for (const path of snapshot.namesUnder('')) add(path, snapshot.version(path));

  const found = new Set<string>();
  const all = [...blobs.values()];
  for (let start = 0; start < all.length; start += BATCH) {
    const [batch, reader] = [all.slice(start, start + BATCH), new BlobReader(record)];
    reader.load(batch.map(({ version }) => version));
    for (const { version, paths } of batch) {
      const bytes = reader.read(version);
      if (bytes && test(bytes)) for (const path of paths) found.add(path);
    }
  }
  return [...found].sort();
}
