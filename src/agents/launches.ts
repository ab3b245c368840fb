// A program that runs an agent's hooks in its own process must know whether the client runs installed hooks as well.
// So it gives the client a token, and an installed hook creates a file named after that token when the conversation starts.
import type { Environment } from '../lib/environment.js';
import { removeFile, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

export const LAUNCH_VARIABLE = 'SESSION_GUARD_LAUNCH';

const launchFile = (workspace: Workspace, token: string): string =>
  stateFile(workspace, 'launches', quickHash(token));

export function markLaunched(workspace: Workspace, env: Environment): void {
  const token = env[LAUNCH_VARIABLE];
  if (token) writeNote(launchFile(workspace, token), {});
}

/** Whether an installed hook has run for the client that was given `token`. */
export function takeLaunchNote(workspace: Workspace, token: string): boolean {
  return removeFile(launchFile(workspace, token));
}
