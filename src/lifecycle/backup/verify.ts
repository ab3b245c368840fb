import { errnoOf, messageOf } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { lstatOf } from '../../workspace/files.js';
import type { BackedUpFile } from './manifest.js';
import { type ArchiveEntry, readArchive } from './tar.js';

const TAR_HEADER_BYTES = 512;

/** Checks that an archive exists and is large enough. A fault is worded to follow the archive's name. */
export function archiveSizeProblem(archive: string, files: BackedUpFile[]): string | undefined {
  const stats = lstatOf(archive);
  if (files.length === 0) return undefined;
  if (!stats?.isFile()) return 'is missing';
  const least = files.reduce((sum, { size }) => sum + TAR_HEADER_BYTES + size, 0);
  return stats.size < least ? 'is cut short' : undefined;
}

/** Hashes every file in an archive against the manifest. A fault is worded as for `archiveSizeProblem`. */
export function archiveContentProblem(archive: string, files: BackedUpFile[]): Promise<string | undefined> {
  return readListedFiles(archive, files).catch((error) => `cannot be read (${messageOf(error)})`);
}

interface Reading {
  /** Reads only the entries added since the archive had this size. */
  earlierSize?: number;
  /** Reads an entry, and gives its hash. */
  read?(entry: ArchiveEntry): Promise<string>;
  /** Called once an entry has proved to be this file. */
  onFile?(file: BackedUpFile): void;
}

/** Reads each of `files` from an archive. Returns a fault of the archive's, and throws one of the disk's. */
export async function readListedFiles(
  archive: string,
  files: BackedUpFile[],
  { earlierSize, read = (entry) => entry.read(), onFile }: Reading = {},
): Promise<string | undefined> {
  const unseen = new Map(files.map((file) => [file.path, file]));
  if (unseen.size === 0) return undefined;
  try {
    for await (const entry of readArchive(archive, earlierSize)) {
      const file = unseen.get(entry.path);
      if (!file || file.type !== entry.header.type || file.size !== entry.header.size) continue;
      if ((await read(entry)) !== file.sha256) continue;
      unseen.delete(file.path);
      onFile?.(file);
      // What follows may be half an entry, from a closeout that is adding to the backup or died doing so.
      if (unseen.size === 0) return undefined;
    }
  } catch (error) {
    if (errnoOf(error)) throw error;
    return `cannot be unpacked (${messageOf(error)})`;
  }
  const [first = ''] = unseen.keys();
  return `has ${plural(unseen.size, 'file')} missing or changed, such as ${oneLine(first)}`;
}
