import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, ignoringErrors } from '../../lib/errors.js';
import {
  exists,
  isMissing,
  listFolder,
  lstatOf,
  rename,
  statOf,
  syncFolder,
  uniqueToken,
  whenNotInUse,
  writeSynced,
} from '../../workspace/files.js';
import { assertNoSymlink } from '../../workspace/own-folders.js';
import { physicalPath } from '../../workspace/paths.js';

/**
 * Keeps a writer that has lost the lock from changing anything. Each writer owns a staging folder, deletes every
 * other writer's before it reads anything, and publishes only by renaming single files out of its own. A writer
 * whose folder is gone is fenced out: it can change nothing, however long it was paused and whatever the lock says.
 *
 * A lock alone is not enough: several processes can take over one stale lock, and a paused holder wakes up believing
 * that it still holds it. Process ids do not help, since Codex gives each command its own PID namespace.
 */
export class Fence {
  readonly #folder: string;
  #staged = 0;

  /** `label` tells waiting writers what this one is doing. */
  constructor(stagingRoot: string, label: string) {
    fs.mkdirSync(assertNoSymlink(stagingRoot), { recursive: true });
    const name = `${label}.${uniqueToken()}`;
    this.#folder = path.join(physicalPath(stagingRoot), name);
    // Created only once: creating it again would let a writer that was fenced out publish.
    fs.mkdirSync(this.#folder);
    for (const other of listFolder(stagingRoot)) {
      if (other.name !== name) fenceOut(path.join(stagingRoot, other.name));
    }
  }

  static holders(stagingRoot: string): string[] {
    return listFolder(stagingRoot).map(({ name }) => name.split('.')[0] as string);
  }

  /** The time by the file system's clock, which is the one to compare files' times with. */
  now(): number {
    return fs.statSync(this.#folder).mtimeMs;
  }

  /** Whether `error` means that this writer was fenced out, in which case it starts over. */
  explains(error: unknown): boolean {
    return error instanceof FencedOut || (isMissing(error) && !this.isHeld());
  }

  isHeld(): boolean {
    return exists(this.#folder);
  }

  /**
   * Puts `data` at `target` atomically and durably. If `unchanged` is false just before the rename, the writer
   * starts over.
   */
  publish(target: string, data: string | Buffer, unchanged: () => boolean = () => true): void {
    const staged = this.#nextName();
    writeSynced(staged, data, statOf(target)?.mode);
    if (!unchanged()) throw new FencedOut();
    try {
      rename(staged, target);
    } catch (error) {
      // Another writer may have deleted the staged file and not yet the folder.
      throw isMissing(error) && !exists(staged) ? new FencedOut() : error;
    }
    syncFolder(path.dirname(target));
  }

  /** Removes a file under `state/` durably, by moving it into the staging folder. */
  retract(target: string): void {
    rename(target, this.#nextName());
    syncFolder(path.dirname(target));
  }

  /** Removes a leftover of the guard's own. A folder goes in one step, so that its owner never sees half of it. */
  remove(target: string): void {
    const stats = lstatOf(target);
    try {
      if (stats?.isDirectory()) rename(target, this.#nextName());
      else if (stats) fs.unlinkSync(this.through(target));
    } catch (error) {
      // Its owner may be removing it too.
      if (!isMissing(error) || exists(target)) throw error;
    }
  }

  /**
   * A path to `target` that leads into the staging folder and back out by `..`. The kernel resolves it only while
   * that folder exists, which fences calls that cannot be staged, such as moving people's files.
   * Windows drops `..` from a path without looking, so there the folder is checked just before the call instead.
   */
  through(target: string): string {
    if (process.platform === 'win32' && !this.isHeld()) throw new FencedOut();
    const real = path.join(physicalPath(path.dirname(target)), path.basename(target));
    return `${this.#folder}${path.sep}${path.relative(this.#folder, real)}`;
  }

  leave(): void {
    // If this fails, the next writer removes the folder.
    ignoringErrors(() => fs.rmSync(this.#folder, { recursive: true, force: true }));
  }

  #nextName(): string {
    return path.join(this.#folder, String(this.#staged++));
  }
}

class FencedOut extends Error {}

function fenceOut(folder: string): void {
  while (exists(folder)) {
    try {
      whenNotInUse(() => fs.rmSync(folder, { recursive: true, force: true }));
    } catch (error) {
      // Its owner is still running and has staged another file. Nothing may be read until the folder is gone.
      if (errnoOf(error) !== 'ENOTEMPTY' && !isMissing(error)) throw error;
    }
  }
}
