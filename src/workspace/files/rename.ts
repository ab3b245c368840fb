import fs from 'node:fs';
import { errnoOf } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';

const MOST_WAIT_MS = 2000;
const PAUSE_MS = 20;

/** Whether Windows refused a call because a reader or a virus scanner has the file open, which soon passes. */
export function isInUse(error: unknown): boolean {
  return process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errnoOf(error) ?? '');
}

/** Repeats `change` for a short while, as long as its file is in use. */
export function whenNotInUse(change: () => void): void {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      change();
      return;
    } catch (error) {
      if (waited >= MOST_WAIT_MS || !isInUse(error)) throw error;
      sleepSync(PAUSE_MS);
    }
  }
}

/** `fs.renameSync`, which on Windows fails while another process has either file open. */
export function rename(from: fs.PathLike, to: fs.PathLike): void {
  whenNotInUse(() => fs.renameSync(from, to));
}
