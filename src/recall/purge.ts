import fs from 'node:fs';
import path from 'node:path';
import { assertNoSymlink } from '../workspace/own-folders.js';
import type { Workspace } from '../workspace/workspace.js';

/** Holds the index and SQLite's side files, and nothing else. */
export function recallFolder(workspace: Workspace): string {
  return path.join(workspace.state, 'recall');
}

/**
 * Removes every byte of the index, which the next `recall` builds again. Deleting rows would leave their text
 * in free pages. Call it once the files that it is built from are clean: a `recall` that is running meanwhile
 * loses its database, and starts over from those files. It needs no SQLite.
 */
export function purgeRecallIndex(workspace: Workspace): void {
  assertNoSymlink(workspace.state);
  fs.rmSync(recallFolder(workspace), { recursive: true, force: true, maxRetries: 5 });
}
