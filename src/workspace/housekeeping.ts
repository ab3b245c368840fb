import path from 'node:path';
import { listFolder, lstatOf, removeFile, statOf, writeInPlace } from './files.js';
import { stateFile, type Workspace } from './workspace.js';

const DAY_MS = 86_400_000;
const KEEP_FOR_MS = 30 * DAY_MS;
const NOTE_FOLDERS = [
  'redirects',
  'writes',
  'tickets',
  'warned',
  'calls',
  'clients',
  'recording',
  'seen',
  'shown',
  'told',
  'messages',
  'paused-turns',
  'variables',
  'reminded',
  'launches',
];

/** Hooks leave small notes under `state/`. At most once a day, this drops the ones that are long forgotten. */
export function dropOldNotes(workspace: Workspace): void {
  const stamp = stateFile(workspace, 'tidied');
  if (Date.now() - (statOf(stamp)?.mtimeMs ?? 0) < DAY_MS) return;
  writeInPlace(stamp, '');
  for (const folder of NOTE_FOLDERS) {
    for (const { name } of listFolder(path.join(workspace.state, folder))) {
      const file = path.join(workspace.state, folder, name);
      const stats = lstatOf(file);
      if (!stats?.isFile() || Date.now() - stats.mtimeMs < KEEP_FOR_MS) continue;
      removeFile(file);
      if (folder === 'seen') removeFile(path.join(workspace.state, 'agents', name));
    }
  }
}
