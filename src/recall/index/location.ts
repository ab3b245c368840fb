import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import {
  listFolder,
  lstatOf,
  makePrivateFolder,
  openToWrite,
  publishNew,
  removeFile,
  viaTemporary,
} from '../../workspace/files.js';
import { packageVersion } from '../../workspace/package-root.js';
import type { Workspace } from '../../workspace/workspace.js';
import { purgeRecallIndex, recallFolder } from '../purge.js';

const INDEX_FORMAT = 2;
/** Another release's index is removed unless it has just been written, as when two releases are installed. */
const UNUSED_MS = 10 * 60_000;

/** Each release builds its own, since it may mask more secrets or judge speakers better. */
export function indexFile(workspace: Workspace): string {
  return path.join(recallFolder(workspace), `index-${INDEX_FORMAT}-${packageVersion()}.db`);
}

/** An index that came with a clone counts as absent. SQLite opens its side files by name, so none may be a link or a pipe. */
export function isOurs(file: string): boolean {
  const entries = listFolder(path.dirname(file));
  return entries.some(({ name }) => name === path.basename(file)) && entries.every((entry) => entry.isFile());
}

export function createIndexFile(workspace: Workspace, file: string): void {
  const folder = path.dirname(file);
  makePrivateFolder(workspace.state);
  if (lstatOf(folder)?.isDirectory() === false || listFolder(folder).some((entry) => !entry.isFile()))
    purgeRecallIndex(workspace);
  makePrivateFolder(folder);
  for (const { name } of listFolder(folder)) {
    const other = path.join(folder, name);
    if (name.startsWith('index-') && Date.now() - (lstatOf(other)?.mtimeMs ?? 0) > UNUSED_MS)
      removeFile(other);
  }
  // Made here for its mode, which SQLite gives to the side files too. Closing any descriptor of a database drops
  // the process's locks on it, so the file is closed before it gets its name.
  try {
    viaTemporary(file, (temporary) => {
      fs.closeSync(openToWrite(temporary, 'wx', 0o600));
      publishNew(temporary, file);
    });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}
