import path from 'node:path';
import { exists, removeFile, replaceFile } from './files.js';
import { stateFile, type Workspace } from './workspace.js';

/** The shim looks for the same file. */
const OFF_FILE = 'off';

export function areHooksOff({ state }: Workspace): boolean {
  return exists(path.join(state, OFF_FILE));
}

export function setHooksOff(workspace: Workspace, off: boolean): void {
  if (off) replaceFile(stateFile(workspace, OFF_FILE), '');
  else removeFile(path.join(workspace.state, OFF_FILE));
}
