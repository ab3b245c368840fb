import path from 'node:path';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { makeFolder, readNote, writeNote } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { stateFile, type Workspace } from '../../workspace/workspace.js';

const CACHE_FORMAT = 1;

/**
 * A path, without an extension, under `state/history/`, where everything can be rebuilt. `ledgers` is the folder
 * of the message id indexes.
 */
export function cachePath(workspace: Workspace, kind: 'cursors' | 'ledgers', key: string): string {
  const folder = stateFile(workspace, 'history', kind);
  makeFolder(folder);
  return path.join(folder, quickHash(key));
}

export function loadCache<T>(base: string): T | undefined {
  const stored = readNote(`${base}.json`);
  refuseNewerFormat(`${base}.json`, stored?.format, CACHE_FORMAT);
  return stored?.format === CACHE_FORMAT ? (stored as T) : undefined;
}

export function saveCache(base: string, stored: object): void {
  writeNote(`${base}.json`, { ...stored, format: CACHE_FORMAT });
}
