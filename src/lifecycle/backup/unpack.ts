import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, GuardError, messageOf } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { exists, lstatOf, rename, statOf } from '../../workspace/files.js';
import { HISTORY_FOLDER } from '../../workspace/layout.js';
import type { BackedUpFile } from './manifest.js';
import { type ArchiveEntry, readArchive } from './tar.js';

/**
 * Writes `files` from a tar under `tree`, a new folder of the caller's own. A file takes its name only once
 * its hash has matched. Names come from the manifest, never from the tar, and no link is ever followed.
 */
export async function unpack(
  archive: string,
  files: BackedUpFile[],
  tree: string,
  onFile: () => void,
): Promise<void> {
  const unseen = new Map(files.map((file) => [file.path, file]));
  if (unseen.size === 0) return;
  if (!statOf(archive)?.isFile()) throw damaged(archive, 'is missing');
  const part = path.join(path.dirname(tree), 'part');
  try {
    for await (const entry of readArchive(archive)) {
      const file = unseen.get(entry.path);
      if (!file || file.type !== entry.header.type || file.size !== entry.header.size) continue;
      if ((await writeEntry(entry, part)) !== file.sha256) {
        fs.unlinkSync(part);
        continue;
      }
      rename(part, placeFor(tree, file.path));
      unseen.delete(file.path);
      onFile();
      // What follows may be half an entry, from a closeout that died while adding to the backup.
      if (unseen.size === 0) return;
    }
  } catch (error) {
    throw errnoOf(error) ? error : damaged(archive, `cannot be unpacked (${messageOf(error)})`);
  }
  const [first = ''] = unseen.keys();
  throw damaged(archive, `has ${plural(unseen.size, 'file')} missing or changed, such as ${oneLine(first)}`);
}

async function writeEntry(entry: ArchiveEntry, part: string): Promise<string> {
  const { type, linkname, mode = 0o644, mtime } = entry.header;
  if (type === 'symlink') {
    fs.symlinkSync(linkname ?? '', part);
    return entry.read();
  }
  const descriptor = fs.openSync(part, 'wx', 0o600);
  try {
    const hash = await entry.read((chunk) => fs.writeFileSync(descriptor, chunk));
    fs.fchmodSync(descriptor, entry.path.startsWith(`${HISTORY_FOLDER}/`) ? 0o600 : mode & 0o777);
    if (mtime?.getTime()) fs.futimesSync(descriptor, mtime, mtime);
    fs.fsyncSync(descriptor);
    return hash;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Creates parent folders one at a time, so that no link is followed and a deleted `tree` is not recreated. */
function placeFor(tree: string, name: string): string {
  let folder = tree;
  for (const part of name.split('/').slice(0, -1)) {
    const isPrivate = folder === tree && part === HISTORY_FOLDER;
    folder = path.join(folder, part);
    if (!exists(folder)) fs.mkdirSync(folder, isPrivate ? 0o700 : undefined);
    else if (!lstatOf(folder)?.isDirectory()) throw new Error(`${oneLine(name)} is inside a link or a file`);
  }
  const file = path.join(tree, name);
  if (exists(file)) throw new Error(`${oneLine(name)} is also the name of another file or folder`);
  return file;
}

function damaged(archive: string, fault: string): GuardError {
  return new GuardError('damaged', `The backup ${archive} ${fault}, so nothing was restored.`, {
    hints: [
      'An earlier backup of the session may be whole: give its file name.',
      '`tar -xf` in an empty folder gets out whatever a damaged one still holds.',
    ],
  });
}
