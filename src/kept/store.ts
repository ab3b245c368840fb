// Kept copies hold the bytes of files that the change record does not cover. Those are often secrets, so they live in
// the user's private state folder, and only `undo` reads them. A copy is a folder that is filled under a temporary
// name and then renamed: `copy.json` lists its files, and each file's bytes are named by their SHA-256.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_LIMITS } from '../changes/capture/recording.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { checkStore } from '../changes/store/setup.js';
import { readForgotten } from '../history/forgotten/markers.js';
import { perCall, steadyNow } from '../lib/caller.js';
import { keptRoot } from '../lib/environment.js';
import { GuardError, ignoringErrors } from '../lib/errors.js';
import { refuseNewerFormat } from '../lib/stored-json.js';
import type { Config } from '../workspace/config.js';
import { closing, writeAt } from '../workspace/descriptors.js';
import { withLockFile } from '../workspace/files/lock-file.js';
import {
  exists,
  ifPresent,
  listFolder,
  lstatOf,
  makePrivateFolder,
  openToRead,
  readNote,
  removeFile,
  rename,
  replaceFile,
  syncFolder,
  writeSynced,
} from '../workspace/files.js';
import { quickHash, stampOf, temporaryIn } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';

const FORMAT = 1;
const MANIFEST = 'copy.json';
const ID = /^[\da-f]{12}$/;
const BLOCK_BYTES = 1024 * 1024;
/** Waiting for the disk after each of thousands of files would miss the hook's deadline. */
const MAX_SYNCED = 50;

export interface KeptFile {
  /** Relative to the checkout. */
  path: string;
  /** `absent` stands for a file that an undo created, so that the undo can be reversed. */
  type: 'file' | 'link' | 'folder' | 'absent';
  mode?: number;
  size?: number;
  /** Of a file's bytes, or of a link's target. */
  sha256?: string;
  /** If the file still has this stamp, it need not be read to know that it is unchanged. */
  stamp?: string;
  /** The calling agent made the file, so its loss is not reported. */
  own?: true;
  /** In a baseline, the conversation that made the file. */
  madeBy?: string;
  /** An undo has put it back, so it is no longer listed as destroyed, whatever becomes of it. */
  restored?: true;
}

export interface Copy {
  id: string;
  /** What it holds: what a tool call or an undo replaced, a checkout's baseline, or versions that have left one. */
  kind: 'call' | 'undo' | 'baseline' | 'version';
  at: string;
  /** When its files were found changed. It expires from then on. */
  endedAt?: string;
  agent?: string;
  parent?: string;
  /** The turn in which the agent destroyed the files. */
  turn?: string;
  callId?: string;
  /** The linked worktree that the files were in. */
  worktree?: string;
  /** The person was told of it. */
  reported?: true;
  files: KeptFile[];
}

/**
 * The folder of one workspace's copies, which may not exist yet. It is named after the record's secret, which moves
 * with the workspace and never comes with a clone. Undefined if there are no copies and no usable record.
 */
export function keptFolder(record: ChangeRecord): string | undefined {
  const folder = knownFolders()?.get(record.store) ?? findFolder(record);
  if (exists(record.store)) knownFolders()?.set(record.store, folder);
  return folder;
}

const knownFolders = perCall(() => new Map<string, string | undefined>());

function findFolder(record: ChangeRecord): string | undefined {
  const [root, secret] = [keptRoot(record.env), ignoringErrors(() => checkStore(record))];
  const folder = root && secret && path.join(root, quickHash(secret));
  if (!root || (folder && exists(folder))) return folder;
  // Deleting `.git` loses the secret. The copies are then found by the workspace's location, and renamed for its new
  // record.
  const name = ignoringErrors(() => readNote<PlaceNote>(placeFile(root, record))?.folder);
  const earlier = name && path.join(root, name);
  if (!earlier || !exists(earlier)) return folder;
  if (folder) ignoringErrors(() => rename(earlier, folder));
  return exists(earlier) ? earlier : folder;
}

export interface PlaceNote {
  folder: string;
}

/** The note that maps a workspace's location to its copies. The inode tells it from a later folder at the same path. */
function placeFile(root: string, record: ChangeRecord): string {
  const stats = lstatOf(record.root);
  return path.join(root, `place-${quickHash(`${record.root} ${stats?.ino} ${stats?.birthtimeMs}`)}.json`);
}

export function makeKeptFolder(record: ChangeRecord): string {
  const folder = keptFolder(record);
  if (!folder) throw new GuardError('io', 'Neither XDG_STATE_HOME nor HOME is set to an absolute path.');
  const [root, name] = [path.dirname(folder), path.basename(folder)];
  makePrivateFolder(root);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const place = placeFile(root, record);
  if (readNote<PlaceNote>(place)?.folder !== name)
    replaceFile(place, JSON.stringify({ folder: name }), 0o600);
  return folder;
}

/** For changes to a copy that several processes share, which is to say a baseline. */
export function withCopiesLocked<T>(folder: string, work: () => T): T {
  return withLockFile(path.join(folder, 'lock'), { waitMs: 5000, staleMs: 30_000 }, work);
}

export function limitsOf({ changes }: Config): { keepFor: number; mostBytes: number } {
  return { ...DEFAULT_LIMITS, ...changes };
}

/** The change time of this version of a file. */
export function changedAt({ stamp = '' }: KeptFile): number {
  return Number(stamp.split(' ').at(-1));
}

/** Tells whether a file of the checkout holds a forgotten text, and so must not be copied. */
export function forgottenTest(workspace: Workspace, checkout: string): (name: string) => boolean {
  const forgotten = ignoringErrors(() => readForgotten(workspace));
  const bytesOf = (file: string): Buffer | undefined =>
    ignoringErrors(() => (lstatOf(file)?.isFile() ? fs.readFileSync(file) : undefined));
  return (name) => Boolean(forgotten?.isIn(() => bytesOf(path.join(checkout, name))));
}

/** Makes a copy, whole or not at all. `fill` puts the files' bytes in the folder that it is given. */
export function publishCopy(
  folder: string,
  head: Omit<Copy, 'files'>,
  fill: (draft: string) => KeptFile[],
): Copy {
  const draft = temporaryIn(folder);
  fs.mkdirSync(draft, { mode: 0o700 });
  try {
    const copy: Copy = { ...head, files: fill(draft) };
    writeSynced(path.join(draft, MANIFEST), manifestText(copy), 0o600);
    syncFolder(draft);
    rename(draft, path.join(folder, copy.id));
    syncFolder(folder);
    return copy;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

function manifestText(copy: Copy): string {
  return JSON.stringify({ format: FORMAT, ...copy });
}

/** Stores the present state of these paths. `deadline` is on the scale of `steadyNow`. */
export function writeCopy(
  folder: string,
  checkout: string,
  head: Omit<Copy, 'files'>,
  files: Pick<KeptFile, 'path' | 'own'>[],
  deadline = Infinity,
): Copy {
  return publishCopy(folder, head, (draft) =>
    files.map(({ path: name, own }) => {
      const sync = !own && files.length <= MAX_SYNCED;
      const stored = ifPresent(() => storeFile(path.join(checkout, name), draft, sync, deadline));
      return { path: name, own, ...(stored ?? { type: 'absent' }) };
    }),
  );
}

export function storeFile(
  file: string,
  draft: string,
  sync: boolean,
  deadline: number,
): Omit<KeptFile, 'path'> {
  const stats = fs.lstatSync(file);
  const mode = stats.mode & 0o777;
  if (stats.isDirectory()) return { type: 'folder', mode };
  const part = path.join(draft, 'part');
  let size = 0;
  const sha256 = closing(fs.openSync(part, 'w', 0o600), (descriptor) => {
    const hash = hashFile(file, (block) => {
      if (steadyNow() > deadline) throw new GuardError('io', 'Copying took too long.');
      writeAt(descriptor, block, size);
      size += block.length;
    });
    if (sync) fs.fsyncSync(descriptor);
    return hash;
  });
  rename(part, path.join(draft, sha256));
  return { type: stats.isSymbolicLink() ? 'link' : 'file', mode, size, sha256, stamp: stampOf(stats) };
}

/** The SHA-256 of a file's bytes or a link's target, which also pass through `use`. */
export function hashFile(file: string, use?: (block: Buffer) => void): string {
  const hash = createHash('sha256');
  for (const block of blocksOf(file)) {
    hash.update(block);
    use?.(block);
  }
  return hash.digest('hex');
}

/** Each block is overwritten by the next. */
function* blocksOf(file: string): Generator<Buffer> {
  const stats = fs.lstatSync(file);
  if (stats.isSymbolicLink()) return yield fs.readlinkSync(file, 'buffer');
  const descriptor = openToRead(file);
  try {
    const buffer = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, stats.size + 1));
    for (let length = fs.readSync(descriptor, buffer); length > 0; length = fs.readSync(descriptor, buffer))
      yield buffer.subarray(0, length);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Whether the checkout has the file just as it was kept. A file that cannot be read is not known to be. */
export function isIntact(checkout: string, kept: KeptFile): boolean {
  const file = path.join(checkout, kept.path);
  const stats = ignoringErrors(() => lstatOf(file));
  if (!stats || kept.type === 'absent') return !stats && kept.type === 'absent';
  if (kept.type === 'folder') return stats.isDirectory();
  if (stampOf(stats) === kept.stamp) return true;
  const isAlike = kept.type === 'link' ? stats.isSymbolicLink() : stats.isFile() && stats.size === kept.size;
  return isAlike && kept.sha256 !== undefined && ignoringErrors(() => hashFile(file)) === kept.sha256;
}

/** Where a kept file's bytes are. Undefined if it has none, or they were forgotten. */
export function bytesFile(folder: string, { id }: Copy, { sha256 }: KeptFile): string | undefined {
  const file = sha256 && path.join(folder, id, sha256);
  return file && exists(file) ? file : undefined;
}

export function readCopy(folder: string, id: string): Copy | undefined {
  const file = path.join(folder, id, MANIFEST);
  const copy = readNote<Copy & { format: number }>(file);
  if (copy) refuseNewerFormat(file, copy.format, FORMAT);
  return copy?.id === id && Array.isArray(copy.files) ? copy : undefined;
}

/** Oldest first. */
export function readCopies(folder: string | undefined): Copy[] {
  if (!folder) return [];
  return listFolder(folder)
    .flatMap(({ name }) => (ID.test(name) && readCopy(folder, name)) || [])
    .sort((a, b) => (a.endedAt ?? a.at).localeCompare(b.endedAt ?? b.at));
}

/** Stores a changed list of files, and deletes the bytes that it no longer needs. */
export function updateCopy(folder: string, copy: Copy): void {
  if (copy.files.every(({ type }) => type === 'folder')) {
    removeCopy(folder, copy.id);
    return;
  }
  const own = path.join(folder, copy.id);
  replaceFile(path.join(own, MANIFEST), manifestText(copy), 0o600);
  const needed = new Set([MANIFEST, ...copy.files.map(({ sha256 }) => sha256)]);
  for (const { name } of listFolder(own)) if (!needed.has(name)) removeFile(path.join(own, name));
}

/** It is renamed first, so that nobody finds half of a copy. */
export function removeCopy(folder: string, id: string): void {
  const doomed = temporaryIn(folder);
  ifPresent(() => rename(path.join(folder, id), doomed));
  fs.rmSync(doomed, { recursive: true, force: true });
}

/** Removes what killed processes left half made or half removed, unless it is newer than `before`. */
export function removeDrafts(folder: string, before = Infinity): void {
  for (const { name } of listFolder(folder)) {
    const file = path.join(folder, name);
    const isDraft = name.startsWith('.tmp-') || (ID.test(name) && !readCopy(folder, name));
    if (isDraft && (lstatOf(file)?.mtimeMs ?? 0) < before) fs.rmSync(file, { recursive: true, force: true });
  }
}
