import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import { ifPresent } from '../../workspace/files.js';
import { FILE_MODE, LINK_MODE, type Version, versionOf } from '../rules/change.js';
import { MAX_FILE_BYTES, PRIVATE_REPORT_PREFIX } from '../rules/scope.js';
import { fileAt } from '../store/names.js';
import { blobId, unreadId } from '../store/objects.js';

export interface DiskFile {
  version: Version;
  /** The file's, from just before its bytes were read. */
  stats: fs.BigIntStats;
  /** When those were taken. */
  seenAt: number;
  /** Undefined if the file is too large or cannot be read. */
  bytes?: Buffer;
}

const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;
const REPLACED = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'EINVAL'];

/** Reads a checkout's files without ever following a link. Use a new one for each scan. */
export class Disk {
  /** The names that `lstat` was not allowed to look at. */
  readonly forbidden = new Set<string>();
  private readonly folders = new Map<string, fs.BigIntStats | undefined>();

  constructor(readonly checkout: string) {}

  /** The stats of a file, link or folder. Undefined if it is missing, or if one of its parent folders is a symlink. */
  lstat(name: string): fs.BigIntStats | undefined {
    const folder = path.posix.dirname(name);
    if (folder !== '.') {
      if (!this.folders.has(folder)) this.folders.set(folder, this.lstat(folder));
      if (this.forbidden.has(folder)) this.forbidden.add(name);
      if (!this.folders.get(folder)?.isDirectory()) return undefined;
    }
    try {
      return ifPresent(() =>
        fs.lstatSync(fileAt(this.checkout, name), { bigint: true, throwIfNoEntry: false }),
      );
    } catch (error) {
      if (!isForbidden(error)) throw error;
      this.forbidden.add(name);
      return undefined;
    }
  }

  /** Undefined unless it is a regular file or a link. */
  read(name: string, stats = this.lstat(name)): DiskFile | undefined {
    if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
    const seenAt = Date.now();
    const mode = stats.isFile() ? FILE_MODE | (Number(stats.mode) & 0o777) : LINK_MODE;
    const bytes = this.bytes(name, stats);
    if (!bytes && !this.lstat(name)) return undefined;
    const id = bytes ? blobId(bytes) : unreadId(`${stats.size} ${stats.mtimeNs}`);
    return { version: versionOf(mode, id), stats, seenAt, bytes };
  }

  /** Undefined if the file is too large, cannot be read, is a private report, or has been replaced since `stats` were taken. */
  bytes(name: string, stats: fs.BigIntStats): Buffer | undefined {
    if (stats.size > MAX_FILE_BYTES) return undefined;
    const file = fileAt(this.checkout, name);
    let descriptor: number | undefined;
    try {
      if (stats.isSymbolicLink()) return fs.readlinkSync(file, 'buffer');
      descriptor = fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      const bytes = fs.readFileSync(descriptor);
      const isPrivate = bytes.toString('latin1', 0, PRIVATE_REPORT_PREFIX.length) === PRIVATE_REPORT_PREFIX;
      return isPrivate ? undefined : bytes;
    } catch (error) {
      if (isForbidden(error) || REPLACED.includes(errnoOf(error) ?? '')) return undefined;
      throw error;
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }
}

function isForbidden(error: unknown): boolean {
  return errnoOf(error) === 'EACCES' || errnoOf(error) === 'EPERM';
}
