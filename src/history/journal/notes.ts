import path from 'node:path';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { makeFolder, readNote, writeNote } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { stateFile, type Workspace } from '../../workspace/workspace.js';

const NOTE_FORMAT = 1;

/**
 * A path, without an extension, under `state/history/`, where everything can be rebuilt. `ledgers` is the stored
 * name of the message id indexes.
 */
export function notePath(workspace: Workspace, kind: 'cursors' | 'ledgers', key: string): string {
  const folder = stateFile(workspace, 'history', kind);
  makeFolder(folder);
  return path.join(folder, quickHash(key));
}

export function loadNote<T>(base: string): T | undefined {
  const note = readNote(`${base}.json`);
  refuseNewerFormat(`${base}.json`, note?.format, NOTE_FORMAT);
  return note?.format === NOTE_FORMAT ? (note as T) : undefined;
}

export function saveNote(base: string, note: object): void {
  writeNote(`${base}.json`, { ...note, format: NOTE_FORMAT });
}
