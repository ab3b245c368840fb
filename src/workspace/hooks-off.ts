import path from 'node:path';
import { exists, lstatOf, removeFile, replaceFile } from './files.js';
import { stateFile, type Workspace } from './workspace.js';

/** The shim looks for the same file. */
const OFF_FILE = 'off';
/** Its time is the end of the last pause. */
const RESUMED_FILE = 'resumed';

export function areHooksOff({ state }: Workspace): boolean {
  return exists(path.join(state, OFF_FILE));
}

export function setHooksOff(workspace: Workspace, off: boolean): void {
  if (off) replaceFile(stateFile(workspace, OFF_FILE), '');
  else {
    if (areHooksOff(workspace)) replaceFile(stateFile(workspace, RESUMED_FILE), '');
    removeFile(path.join(workspace.state, OFF_FILE));
  }
}

/** In milliseconds, and 0 if they were never paused. */
export function hooksResumedAt({ state }: Workspace): number {
  return lstatOf(path.join(state, RESUMED_FILE))?.mtimeMs ?? 0;
}
