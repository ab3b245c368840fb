import fs from 'node:fs';
import path from 'node:path';
import { hasPendingIntent, type Step } from '../sessions/commit/intent.js';
import { copyFile } from '../workspace/files/copy.js';
import { listFolder, statOf, uniqueToken } from '../workspace/files.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

const ABANDONED_AFTER_MS = 86_400_000;

/**
 * Copies that wait under `state/` for a commit to move them into place. Copying is slow and so happens outside
 * the lock, while the files still arrive with the commit or not at all.
 */
export class StagedCopies {
  readonly #workspace: Workspace;
  readonly #folder: string;
  readonly #names: string[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#folder = path.join(stateFile(workspace, 'parcels'), uniqueToken());
  }

  /** `name` is relative to the folder that `steps` will be given. */
  add(file: string, name: string): void {
    copyFile(file, path.join(this.#folder, String(this.#names.length)));
    this.#names.push(name);
  }

  steps(destination: string): Step[] {
    return this.#names.map((name, index) => ({
      do: 'move',
      path: path.join(this.#folder, String(index)),
      to: path.join(destination, name),
    }));
  }

  /** Removes this staging folder and abandoned ones, unless an unfinished commit may still need them. */
  clear(): void {
    if (hasPendingIntent(this.#workspace)) return;
    const stagingRoot = path.dirname(this.#folder);
    for (const { name } of listFolder(stagingRoot)) {
      const folder = path.join(stagingRoot, name);
      const age = Date.now() - (statOf(folder)?.mtimeMs ?? 0);
      if (folder === this.#folder || age > ABANDONED_AFTER_MS)
        fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
