// The log and the snapshot must move together, or a change would be lost or recorded twice. The new snapshot
// is written first, under a name that says where the log ends; then the log grows; then the rename commits.
// Whoever takes over from a killed writer finds that name, and cuts the log back.
import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, listFolder, removeFile, rename, statOf, uniqueToken } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import type { ChangeRecord } from './location.js';
import { currentLogFile, serialise } from './log.js';
import { snapshotFile } from './snapshot.js';

const PENDING = /^pending_([\d-]+\.jsonl)_(\d+)_/;

/** Needs the lock. If it throws, neither has changed. */
export function commit(record: ChangeRecord, changes: Change[], snapshot: Buffer): void {
  const log = changes[0] && currentLogFile(record, changes[0].at);
  const length = (log && statOf(log)?.size) || 0;
  const name = log ? `pending_${path.basename(log)}_${length}_${uniqueToken()}` : `.tmp-${uniqueToken()}`;
  const pending = path.join(record.store, name);
  try {
    fs.writeFileSync(pending, snapshot);
    if (log) fs.appendFileSync(log, (endsLine(log, length) ? '' : '\n') + serialise(changes));
    rename(pending, snapshotFile(record));
  } catch (error) {
    rollBack(record, name);
    throw error;
  }
}

/** Takes back what a writer that did not finish has left. Needs the lock. */
export function rollBackPending(record: ChangeRecord): void {
  for (const { name } of listFolder(record.store))
    if (PENDING.test(name) || name.startsWith('.tmp-')) rollBack(record, name);
}

function rollBack({ store }: ChangeRecord, name: string): void {
  const [, log, length] = PENDING.exec(name) ?? [];
  const pending = path.join(store, name);
  const file = log && path.join(store, 'log', log);
  if (file && statOf(pending) && (statOf(file)?.size ?? 0) > Number(length))
    ifPresent(() => fs.truncateSync(file, Number(length)));
  removeFile(pending);
}

/** After a power cut the last line may be incomplete, and the next must not be joined to it. */
function endsLine(file: string, length: number): boolean {
  if (length === 0) return true;
  const last = Buffer.alloc(1);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, last, 0, 1, length - 1);
  } finally {
    fs.closeSync(descriptor);
  }
  return last[0] === 10;
}
