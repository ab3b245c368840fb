import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, GuardError } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { lstatOf, readText, removeFile, uniqueToken } from '../../workspace/files.js';
import { isRunning, processStamp } from '../../workspace/process-stamp.js';
import { steadyNow } from './builtins.js';
import { rollBackPending } from './commit.js';
import type { ChangeRecord } from './location.js';

/** Longer than a first snapshot, and well inside the time that hosts allow a hook. */
const PATIENCE_MS = 12_000;
/** For a holder that is paused, or that cannot be seen from this PID namespace. */
const ABANDONED_AFTER_MS = 60_000;
/** For a holder that was killed between making the file and writing its name in it. */
const UNNAMED_FOR_MS = 1000;
const NAP_MS = 3;

export interface Lock {
  /** Throws if another process has taken the lock over. Call it just before a write that others rely on. */
  confirm(): void;
}

/** Runs `work` as the store's only writer. It is synchronous and loads nothing, since every edit takes it. */
export function withLock<T>(record: ChangeRecord, work: (lock: Lock) => T): T {
  const file = path.join(record.store, 'lock');
  const mine = `${processStamp()} ${uniqueToken()}`;
  const began = steadyNow();
  while (!take(file, mine)) {
    if (breakIfAbandoned(file)) continue;
    if (steadyNow() - began > PATIENCE_MS)
      throw new GuardError('io', `Another process has held ${file} for more than ${PATIENCE_MS / 1000} s.`);
    sleepSync(NAP_MS);
  }
  const isHeld = (): boolean => readText(file) === mine;
  try {
    rollBackPending(record);
    return work({
      confirm() {
        if (!isHeld()) throw new GuardError('io', `Another process took over ${file}.`);
      },
    });
  } finally {
    if (isHeld()) removeFile(file);
  }
}

function take(file: string, holder: string): boolean {
  try {
    fs.writeFileSync(file, holder, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    // On a full disk the file is made, and gets none or part of the name.
    const written = readText(file);
    if (written !== undefined && holder.startsWith(written)) removeFile(file);
    throw error;
  }
}

/** Two waiters can both find one lock abandoned, and the slower remove the other's. `confirm` catches that. */
function breakIfAbandoned(file: string): boolean {
  const holder = readText(file);
  const takenAt = lstatOf(file)?.mtimeMs;
  if (holder === undefined || takenAt === undefined) return true;
  const limit = holder === '' ? UNNAMED_FOR_MS : ABANDONED_AFTER_MS;
  const abandoned = isRunning(holder.split(' ')[0] ?? '') === false || Math.abs(Date.now() - takenAt) > limit;
  return abandoned && readText(file) === holder && removeFile(file);
}
