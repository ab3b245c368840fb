import path from 'node:path';
import { listFolder, lstatOf, removeFile, statOf, writeInPlace } from './files.js';
import { stateFile, type Workspace } from './workspace.js';

const DAY_MS = 86_400_000;
const KEEP_FOR_MS = 30 * DAY_MS;
const EXPIRING_FOLDERS = [
  'redirects',
  'writes',
  'tickets',
  'warned',
  'presence',
  'shown',
  'reads',
  'commits',
  'told',
  'messages',
  'variables',
  'launches',
  'activity',
];

/** Hooks leave small files under `state/`. At most once a day, this removes those that have not changed for a month. */
export function removeExpiredState(workspace: Workspace): void {
  const stamp = stateFile(workspace, 'tidied');
  if (Date.now() - (statOf(stamp)?.mtimeMs ?? 0) < DAY_MS) return;
  writeInPlace(stamp, '');
  for (const folder of EXPIRING_FOLDERS) {
    for (const { name } of listFolder(path.join(workspace.state, folder))) {
      const file = path.join(workspace.state, folder, name);
      const stats = lstatOf(file);
      if (stats?.isFile() && Date.now() - stats.mtimeMs >= KEEP_FOR_MS) removeFile(file);
    }
  }
}
