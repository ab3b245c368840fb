import fs from 'node:fs';
import path from 'node:path';
import { asGuardError, GuardError, ignoringErrors } from '../../lib/errors.js';
import { type JsonObject, prettyJson } from '../../lib/json.js';
import type { Step } from '../../sessions/commit/intent.js';
import { discardDraft, newDraft, requireDraft } from '../../sessions/commit/leftovers.js';
import type { SessionFolder } from '../../sessions/session.js';
import {
  exists,
  makePrivateFolder,
  readText,
  rename,
  statOf,
  syncFolder,
  walk,
  writeSynced,
} from '../../workspace/files.js';
import {
  ARTIFACTS_FOLDER,
  firstFree,
  IGNORE_FILE,
  METADATA_FILE,
  SUMMARY_FILE,
} from '../../workspace/layout.js';
import { stampOf } from '../../workspace/paths.js';
import type { Store } from '../../workspace/store.js';
import { archiveOf, BACKUP_FORMAT, type BackedUpFile, type Manifest } from './manifest.js';
import { appendToArchive, type Storable } from './tar.js';
import { readListedFiles } from './verify.js';

/**
 * A backup made outside the lock, under a hidden name. It becomes a backup only through the steps of the
 * commit that ends the session, so a closeout that loses a race or is refused leaves none behind.
 */
export class BackupDraft {
  readonly #store: Store;
  readonly #session: SessionFolder;
  readonly #stored = new Map<string, BackedUpFile>();
  /** Each file's inode, size and times when it was last stored, to detect later changes. */
  readonly #stamps = new Map<string, string>();
  readonly #draft: string;
  #summary = '';
  #verifiedBytes = 0;

  constructor(store: Store, session: SessionFolder) {
    this.#store = store;
    this.#session = session;
    this.#draft = `${newDraft(store.workspace.backups, session.id)}.json`;
  }

  /** The manifest and the archive, under their hidden names. */
  get files(): [string, string] {
    return [this.#draft, archiveOf(this.#draft)];
  }

  /** Stores every file and reads it all back. `closing` is the summary section that the commit will add. */
  async write(metadata: JsonObject, closing: string): Promise<void> {
    makePrivateFolder(this.#store.workspace.backups);
    await this.#save(this.#draft, metadata, `\n${closing}\n`);
  }

  /** Call under the lock. It is the first free name, so an earlier backup of the session stays. */
  chooseName(): string {
    const { id } = this.#session;
    const stem = `${id.startsWith('session-') ? '' : 'session-'}${id.replaceAll('.', '_')}`;
    const wanted = path.join(this.#store.workspace.backups, `${stem}.json`);
    return firstFree(wanted, (name) => exists(name) || exists(archiveOf(name)));
  }

  /** Call under the lock. */
  publishSteps(manifestFile: string): Step[] {
    const isWhole = exists(this.#draft) && statOf(archiveOf(this.#draft))?.size === this.#verifiedBytes;
    requireDraft(isWhole, `The backup of ${this.#session.id}`);
    return [
      { do: 'move', path: archiveOf(this.#draft), to: archiveOf(manifestFile) },
      { do: 'move', path: this.#draft, to: manifestFile },
    ];
  }

  /** After the commit, adds whatever was written since `write`. */
  async addLateWrites(manifestFile: string, metadata: JsonObject): Promise<void> {
    await this.#save(manifestFile, metadata, '');
  }

  discard(): void {
    discardDraft(this.#store.workspace, ...this.files);
  }

  async #save(manifestFile: string, metadata: JsonObject, summaryToCome: string): Promise<void> {
    const { id, path: folder } = this.#session;
    const { changed, skipped, bytes } = this.#findChanges();
    requireFreeSpace(path.dirname(manifestFile), bytes);
    const archive = archiveOf(manifestFile);

    const stored = await appendToArchive(archive, id, changed, this.#progress('Backing up', changed.length));
    const onFile = this.#progress('Verifying the backup', stored.length);
    if (await readListedFiles(archive, stored, { earlierSize: this.#verifiedBytes, onFile }))
      throw unverified(archive);
    this.#verifiedBytes = fs.statSync(archive).size;
    for (const file of stored) this.#stored.set(file.path, file);

    const files = [...this.#stored.values()];
    const inArtifacts = files.filter((file) => file.path.startsWith(`${ARTIFACTS_FOLDER}/`));
    // The folder may have been archived since the commit, and then the summary stays as it was.
    const summary = readText(path.join(folder, SUMMARY_FILE));
    if (summary !== undefined || summaryToCome) this.#summary = (summary ?? '') + summaryToCome;
    const manifest: Manifest = {
      format: BACKUP_FORMAT,
      sessionId: id,
      timestamp: this.#store.now().toISOString(),
      summary: this.#summary,
      metadata,
      artifacts: inArtifacts.map((file) => file.path.slice(ARTIFACTS_FOLDER.length + 1)),
      files,
      skipped,
    };
    const text = prettyJson(manifest);
    writeSynced(this.#draft, text, 0o600);
    if (readText(this.#draft) !== text) throw unverified(this.#draft);
    if (manifestFile !== this.#draft) rename(this.#draft, manifestFile);
    syncFolder(path.dirname(manifestFile));
  }

  /** Lists the files changed since the last call, and the special files that cannot be stored. */
  #findChanges(): { changed: Storable[]; skipped: string[]; bytes: number } {
    const changed: Storable[] = [];
    const skipped: string[] = [];
    let bytes = 0;
    for (const { name, path: file, stats } of walk(this.#session.path)) {
      if (stats.isDirectory() || name === METADATA_FILE || name === IGNORE_FILE) continue;
      const isLink = stats.isSymbolicLink();
      const stamp = stampOf(stats);
      if (!isLink && !stats.isFile()) skipped.push(name);
      else if (this.#stamps.get(name) !== stamp) {
        changed.push({ name, path: file, isLink, mode: stats.mode, mtimeMs: stats.mtimeMs });
        bytes += stats.size;
      }
      this.#stamps.set(name, stamp);
    }
    return { changed, skipped, bytes };
  }

  #progress(message: string, total: number): () => void {
    let done = 0;
    return () => this.#store.notify({ kind: 'progress', message, done: ++done, total });
  }
}

/** Refuses at once what cannot fit, since finding out by writing would fill the disk under everything else. */
function requireFreeSpace(folder: string, bytes: number): void {
  const disk = ignoringErrors(() => fs.statfsSync(folder));
  // Some FUSE file systems report no size at all.
  if (!disk?.blocks) return;
  // Root may use the reserved blocks.
  const free = (process.getuid?.() === 0 ? disk.bfree : disk.bavail) * disk.bsize;
  if (bytes <= free) return;
  const megabytes = (count: number): string => `${(count / 1e6).toFixed(1)} MB`;
  const message = `ENOSPC: the backup needs ${megabytes(bytes)}, and ${megabytes(free)} are free.`;
  throw asGuardError(Object.assign(new Error(message), { code: 'ENOSPC' }));
}

function unverified(file: string): GuardError {
  return new GuardError('io', `The backup ${file} did not read back as it was written.`, {
    hints: ['Check the disk, then run the command again.'],
  });
}
