// Lists the store's blobs, and removes some of them.

import fs from 'node:fs';
import path from 'node:path';
import { inBatches } from '../../lib/lists.js';
import {
  exists,
  listFolder,
  readBytes,
  removeFile,
  rename,
  uniqueToken,
  walk,
} from '../../workspace/files.js';
import { storeGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { loosePath } from '../store/objects.js';
import type { StoreContents } from './policy.js';

/** Runs one short piece of work as the store's only writer, given the blobs that are in use again by then. */
export type RunLocked = (work: (revived: Set<string>) => void) => void;

const PATIENT = { timeout: 5 * 60_000 };
const REMOVED_AT_ONCE = 2000;

export function objectSizes(record: ChangeRecord): StoreContents['sizes'] {
  const format = '--batch-check=%(objectname) %(objectsize) %(objectsize:disk)';
  const listed = storeGit(record, ['cat-file', '--batch-all-objects', '--unordered', format], PATIENT);
  return new Map(
    [...listed.toString().matchAll(/^(\w+) (\d+) (\d+)$/gm)].map(([, id = '', bytes, onDisk]) => [
      id,
      { bytes: Number(bytes), onDisk: Number(onDisk) },
    ]),
  );
}

/** Packs are rewritten outside `exclusively`, since that can take seconds. */
export function removeObjects(record: ChangeRecord, doomed: Set<string>, exclusively: RunLocked): void {
  const objects = path.join(record.store, 'objects');
  // What killed writers left. A writer that is at work holds the lock, and has moved its files by the time we do.
  const litter = [...walk(objects)].filter(({ name }) => /(?:^|\/)(?:\.tmp-|tmp_)|\.keep$/.test(name));
  if (litter.length > 0)
    exclusively(() => {
      for (const { path: file } of litter) removeFile(file);
    });

  const loose = [...doomed].filter((id) => exists(loosePath(record, id)));
  for (const batch of inBatches(loose, REMOVED_AT_ONCE))
    exclusively((revived) => {
      for (const id of batch) if (!revived.has(id)) removeFile(loosePath(record, id));
    });

  for (const { name } of doomed.size > 0 ? listFolder(path.join(objects, 'pack')) : [])
    if (name.endsWith('.idx'))
      repack(record, path.join(objects, 'pack', name.slice(0, -4)), doomed, exclusively);
}

/** Replaces a pack, given without its extension, by one that lacks the doomed blobs. */
function repack(record: ChangeRecord, pack: string, doomed: Set<string>, exclusively: RunLocked): void {
  const listed = storeGit(record, ['show-index'], { input: readBytes(`${pack}.idx`) }).toString();
  const ids = listed.match(/\b[\da-f]{40}\b/g) ?? [];
  const kept = ids.filter((id) => !doomed.has(id));
  if (kept.length === ids.length) return;
  const draft = path.join(record.store, 'objects', `tmp_${uniqueToken()}`);
  const args = ['pack-objects', '--quiet', '--window=0', draft];
  const input = `${kept.join('\n')}\n`;
  const packed = kept.length > 0 ? storeGit(record, args, { ...PATIENT, input }) : '';
  const hash = packed.toString().trim();
  try {
    exclusively((revived) => {
      if (ids.some((id) => doomed.has(id) && revived.has(id))) return;
      // Git finds a pack by its index, so the index arrives last and leaves first.
      for (const extension of hash ? ['pack', 'idx'] : [])
        rename(`${draft}-${hash}.${extension}`, path.join(path.dirname(pack), `pack-${hash}.${extension}`));
      for (const extension of ['idx', 'pack', 'rev']) removeFile(`${pack}.${extension}`);
    });
  } finally {
    for (const extension of ['idx', 'pack', 'rev'])
      fs.rmSync(`${draft}-${hash}.${extension}`, { force: true });
  }
}
