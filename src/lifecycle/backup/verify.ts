import { errnoOf, messageOf } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import { lstatOf } from '../../workspace/files.js';
import type { BackedUpFile } from './manifest.js';
import { readArchive } from './tar.js';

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
export async function archiveContentProblem(
  archive: string,
  files: BackedUpFile[],
): Promise<string | undefined> {
  const unseen = new Map(files.map((file) => [file.path, file.sha256]));
  if (unseen.size === 0) return undefined;
  try {
    for await (const entry of readArchive(archive)) {
      if (unseen.get(entry.path) === (await entry.read())) unseen.delete(entry.path);
      // What follows may be half an entry, from a closeout that is adding to the backup or died doing so.
      if (unseen.size === 0) return undefined;
    }
  } catch (error) {
    return `cannot be ${errnoOf(error) ? 'read' : 'unpacked'} (${messageOf(error)})`;
  }
  const [first = ''] = unseen.keys();
  return `has ${plural(unseen.size, 'file')} missing or changed, such as ${oneLine(first)}`;
}
