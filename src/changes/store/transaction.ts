// The log and the snapshot must move together, or a change would be lost or recorded twice. A marker is written
// first, under a name that says where the log ends; then the log grows; then a line in the snapshot's journal
// commits. Whoever takes over from a killed writer finds the marker, and cuts the log back unless that line is there.
import fs from 'node:fs';
import path from 'node:path';
import { toJsonLines } from '../../lib/json.js';
import { ifPresent, listFolder, readText, removeFile, statOf, uniqueToken } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import { readRange, withOpen } from './files.js';
import { allCheckouts, type ChangeRecord } from './location.js';
import type { Lock } from './lock.js';
import { currentLogFile } from './log.js';
import {
  compact,
  isJournalLong,
  journalEnd,
  Snapshot,
  type SnapshotUpdate,
  settleTransaction,
} from './snapshot.js';

const PENDING = /^pending_([\d-]+\.jsonl)_(\d+)_(.*)$/;
/** This many entries that belong to no change go straight into the index. */
const MANY_ENTRIES = 500;

/** Appends to the log and updates the snapshot. Even if it throws, either both have changed or neither. */
export function writeTransaction(
  record: ChangeRecord,
  lock: Lock,
  changes: Change[],
  update: SnapshotUpdate,
): void {
  if (changes.length === 0 && !update.held && update.entries.size > MANY_ENTRIES) {
    compact(record, lock, update.entries);
    return;
  }
  if (new Snapshot(record).isNew) compact(record, lock);
  if (changes[0]) appendToBoth(record, lock, currentLogFile(record, changes[0].at), changes, update);
  else {
    const journal = journalEnd(record);
    lock.confirm();
    journal.append(update);
  }
  if (isJournalLong(record)) compact(record, lock);
}

function appendToBoth(
  record: ChangeRecord,
  lock: Lock,
  log: string,
  changes: Change[],
  update: SnapshotUpdate,
): void {
  const [journal, length, token] = [journalEnd(record), statOf(log)?.size ?? 0, uniqueToken()];
  // After a power cut the last line may be incomplete, and the next must not be joined to it.
  const endsLine = length === 0 || readRange(log, length - 1, length).includes('\n');
  const lines = (endsLine ? '' : '\n') + toJsonLines(changes);
  const name = `pending_${path.basename(log)}_${length}_${token}`;
  const marker = path.join(record.store, name);
  try {
    fs.writeFileSync(marker, path.basename(record.local));
    lock.confirm();
    fs.appendFileSync(log, lines);
    lock.confirm();
    journal.append(update, token);
  } catch (error) {
    if (isHeld(lock)) rollBack(record, name);
    else {
      // The process that took over the lock has logged the same changes, so truncating the log would remove its lines
      // too.
      removeFile(marker);
      blankOut(log, Buffer.from(lines));
    }
    throw error;
  }
  removeFile(marker);
}

function isHeld(lock: Lock): boolean {
  try {
    lock.confirm();
    return true;
  } catch {
    return false;
  }
}

/** Turns these lines of the log into empty ones, if they are in it. */
function blankOut(log: string, lines: Buffer): void {
  withOpen(log, 'r+', (descriptor) => {
    const at = fs.readFileSync(descriptor).lastIndexOf(lines);
    if (at >= 0) fs.writeSync(descriptor, '\n'.repeat(lines.length), at);
  });
}

/**
 * Rolls back what an interrupted writer left. That includes its temporary files, so that a writer which has lost the
 * lock cannot rename one into place. Needs the lock.
 */
export function rollBackPending(record: ChangeRecord): void {
  for (const { name } of listFolder(record.store))
    if (PENDING.test(name) || name.startsWith('.tmp-')) rollBack(record, name);
}

function rollBack(record: ChangeRecord, name: string): void {
  const { store } = record;
  const [, log, length, token = ''] = PENDING.exec(name) ?? [];
  const marker = path.join(store, name);
  const writer = log && readText(marker);
  if (log && writer !== undefined) {
    const checkout = allCheckouts(record).find(({ local }) => path.basename(local) === writer);
    const committed = checkout && settleTransaction(checkout, token);
    const file = path.join(store, 'log', log);
    if (!committed && (statOf(file)?.size ?? 0) > Number(length))
      ifPresent(() => fs.truncateSync(file, Number(length)));
  }
  removeFile(marker);
}
