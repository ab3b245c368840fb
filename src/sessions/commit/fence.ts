import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import {
  exists,
  isMissing,
  listFolder,
  lstatOf,
  statOf,
  syncFolder,
  uniqueToken,
  writeSynced,
} from '../../workspace/files.js';
import { unlinked } from '../../workspace/own-folders.js';
import { physicalPath } from '../../workspace/paths.js';

/**
 * The right to publish. Each writer owns a staging folder, deletes every other writer's before it reads
 * anything, and publishes only by renaming single files out of its own. So once a newer writer has read the
 * state, an older one can change nothing, however long it was paused and whatever the lock says.
 */
export class Fence {
  readonly #folder: string;
  #staged = 0;

  /** `label` tells waiting writers what this one is doing. */
  constructor(stagingRoot: string, label: string) {
    fs.mkdirSync(unlinked(stagingRoot), { recursive: true });
    const name = `${label}.${uniqueToken()}`;
    this.#folder = path.join(physicalPath(stagingRoot), name);
    // Made once and never again: recreating it would undo a rival's deposing of this writer.
    fs.mkdirSync(this.#folder);
    for (const rival of listFolder(stagingRoot)) {
      if (rival.name !== name) fenceOut(path.join(stagingRoot, rival.name));
    }
  }

  static holders(stagingRoot: string): string[] {
    return listFolder(stagingRoot).map(({ name }) => name.split('.')[0] as string);
  }

  /** The time by the file system's clock, which is the one to compare files' times with. */
  now(): number {
    return fs.statSync(this.#folder).mtimeMs;
  }

  /** Whether `error` came of being deposed, in which case the writer starts over. */
  explains(error: unknown): boolean {
    return error instanceof FencedOut || (isMissing(error) && !this.isHeld());
  }

  isHeld(): boolean {
    return exists(this.#folder);
  }

  /** Puts `data` at `target` in one step, durably. `unchanged` gets the last word before the rename. */
  publish(target: string, data: string | Buffer, unchanged: () => boolean = () => true): void {
    const staged = this.#nextName();
    writeSynced(staged, data, statOf(target)?.mode);
    if (!unchanged()) throw new FencedOut();
    try {
      fs.renameSync(staged, target);
    } catch (error) {
      // A rival may have taken the file and not yet the folder.
      throw isMissing(error) && !exists(staged) ? new FencedOut() : error;
    }
    syncFolder(path.dirname(target));
  }

  /** Removes a file under `state/` durably, by moving it into the staging folder. */
  retract(target: string): void {
    fs.renameSync(target, this.#nextName());
    syncFolder(path.dirname(target));
  }

  /** Removes a leftover of the guard's own. A folder goes in one step, so that its owner never sees half of it. */
  remove(target: string): void {
    const stats = lstatOf(target);
    try {
      if (stats?.isDirectory()) fs.renameSync(target, this.#nextName());
      else if (stats) fs.unlinkSync(this.through(target));
    } catch (error) {
      // Its owner may be removing it too.
      if (!isMissing(error) || exists(target)) throw error;
    }
  }

  /**
   * A name for `target` that leads through the staging folder and back out by `..`. The kernel resolves it
   * only while the folder stands, which fences calls that cannot be staged, such as moving people's files.
   */
  through(target: string): string {
    const real = path.join(physicalPath(path.dirname(target)), path.basename(target));
    return `${this.#folder}${path.sep}${path.relative(this.#folder, real)}`;
  }

  leave(): void {
    try {
      fs.rmSync(this.#folder, { recursive: true, force: true });
    } catch {
      // The next writer removes it.
    }
  }

  #nextName(): string {
    return path.join(this.#folder, String(this.#staged++));
  }
}

class FencedOut extends Error {}

function fenceOut(folder: string): void {
  while (exists(folder)) {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      // Its owner is awake and staged another file. Nothing may be read until the folder is gone.
      if (errnoOf(error) !== 'ENOTEMPTY' && !isMissing(error)) throw error;
    }
  }
}
