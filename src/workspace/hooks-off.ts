import path from 'node:path';
import { exists, removeFile, replaceFile } from './files.js';
import { stateFile, type Workspace } from './workspace.js';

/** The shim looks for the same file. */
const PAUSED = 'off';

export function areHooksOff({ state }: Workspace): boolean {
  return exists(path.join(state, PAUSED));
}

export function setHooksOff(workspace: Workspace, paused: boolean): void {
  if (paused) replaceFile(stateFile(workspace, PAUSED), '');
  else removeFile(path.join(workspace.state, PAUSED));
}
