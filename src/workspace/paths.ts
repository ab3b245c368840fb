import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../lib/errors.js';

const MAX_LINKS = 40;

/** `file` relative to `folder`, with forward slashes: empty for the folder itself, undefined outside it. */
export function within(folder: string, file: string, flavour: path.PlatformPath = path): string | undefined {
  // Most paths are normal already, and `relative` is slow.
  const rest = flavour.sep === '/' && file.startsWith(`${folder}/`) && file.slice(folder.length);
  if (rest && folder !== '' && !/\/\.{0,2}(\/|$)/.test(rest)) return rest.slice(1);
  const relative = flavour.relative(folder, file);
  const outside =
    relative === '..' || relative.startsWith(`..${flavour.sep}`) || flavour.isAbsolute(relative);
  return outside ? undefined : relative.replaceAll(flavour.sep, '/');
}

/** A folder's path for a message: with the system's separator throughout, and one at the end. */
export function shownFolder(...names: string[]): string {
  return path.join(...names, path.sep);
}

/** A folder and each one above it, nearest first. */
export function* upward(folder: string): Generator<string> {
  for (let current = folder; ; current = path.dirname(current)) {
    yield current;
    if (path.dirname(current) === current) return;
  }
}

/**
 * Where a write to this absolute path would land: links are followed, dangling ones too, and the part
 * that exists gets the letter case it has on disk.
 */
export function physicalPath(file: string, linksLeft = MAX_LINKS): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    if (parent === file) return file;
    const resolved = path.join(physicalPath(parent, linksLeft), path.basename(file));
    const target =
      linksLeft > 0 &&
      tryLstat(resolved)?.isSymbolicLink() &&
      ignoringErrors(() => fs.readlinkSync(resolved));
    return target ? physicalPath(path.resolve(path.dirname(resolved), target), linksLeft - 1) : resolved;
  }
}

/** For other programs' files, where one that cannot be reached is as good as none. */
export function tryStat(file: string): fs.Stats | undefined {
  return ignoringErrors(() => fs.statSync(file, { throwIfNoEntry: false }));
}

export function tryLstat(file: string): fs.Stats | undefined {
  return ignoringErrors(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** Changes whenever the file is written or replaced. Empty for a missing file. Kept copies store it in this form. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** A file name for any text: the text itself if it is plain, else a stem of it and a hash. */
export function fileKey(text: string): string {
  if (/^[A-Za-z0-9][\w-]{0,99}$/.test(text)) return text;
  return `${text.slice(-40).replace(/[^A-Za-z0-9]+/g, '_')}+${quickHash(text)}`;
}

/** Two 32-bit multiplicative hashes. Loading `node:crypto` would cost a hook more than all its own work. */
export function quickHash(text: string): string {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul((high << 5) ^ (high >>> 27) ^ low, 0x9e3779b1);
  }
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** Unique without a process id, which sandboxes repeat, and without loading `node:crypto`. */
export function uniqueToken(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
}

/** An unused path for a temporary file or folder. Code that cleans up after a killed process looks for this prefix. */
export function temporaryIn(folder: string): string {
  return path.join(folder, `.tmp-${uniqueToken()}`);
}
