import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { exists, lstatOf, rename, statOf } from '../../workspace/files.js';
import { HISTORY_FOLDER } from '../../workspace/layout.js';
import type { BackedUpFile } from './manifest.js';
import type { ArchiveEntry } from './tar.js';
import { readListedFiles } from './verify.js';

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
  if (files.length > 0 && !statOf(archive)?.isFile()) throw damaged(archive, 'is missing');
  const part = path.join(path.dirname(tree), 'part');
  const fault = await readListedFiles(archive, files, {
    read: (entry) => writeEntry(entry, part),
    onFile(file) {
      rename(part, placeFor(tree, file.path));
      onFile();
    },
  });
  if (fault) throw damaged(archive, fault);
}

async function writeEntry(entry: ArchiveEntry, part: string): Promise<string> {
  const { type, linkname, mode = 0o644, mtime } = entry.header;
  // The entry before this one may not have matched its hash.
  if (exists(part)) fs.unlinkSync(part);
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
