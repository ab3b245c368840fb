import { GuardError } from '../lib/errors.js';
import { createNote, readNote, removeFile, statOf } from '../workspace/files.js';
import { isRunning, processStamp } from '../workspace/process-stamp.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

/** For a holder in another container or on another machine, whose process cannot be seen from here. */
const ABANDONED_AFTER_MS = 60 * 60_000;

/** Two runs that cleaned one backup together could pair one's archive with the other's manifest. */
export async function withForgetLock<T>(workspace: Workspace, work: () => Promise<T>): Promise<T> {
  const lock = stateFile(workspace, 'forget.lock');
  while (!createNote(lock, { stamp: processStamp() })) {
    const age = Date.now() - (statOf(lock)?.mtimeMs ?? 0);
    if (isRunning(String(readNote(lock)?.stamp)) ?? age < ABANDONED_AFTER_MS)
      throw new GuardError(
        'conflict',
        'Another `history forget` is running here. Try again when it has ended.',
      );
    removeFile(lock);
  }
  try {
    return await work();
  } finally {
    removeFile(lock);
  }
}
