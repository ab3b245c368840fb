import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { type Consulted, tryStat } from '../../workspace/consulted.js';
import { entersFolder, isDatabase, type Root, takesEntry } from './roots.js';

/** A client keeps every project's transcripts together, often thousands. These bound the search of one root. */
const MOST = { entries: 5000, files: 100, foldersNoted: 60 };

interface Found {
  path: string;
  stats: fs.Stats;
}

/**
 * The transcripts under a root that may hold a conversation begun after `since`, the last changed first. It notes the
 * folders in which the next one is likeliest to appear.
 */
export function recentFiles(root: Root, since: number, consulted: Consulted): Found[] {
  const top = consulted.note(root.folder);
  let level: Found[] = top ? [{ path: root.folder, stats: top }] : [];
  const [files, folders]: [Found[], Found[]] = [[], []];
  let entriesLeft = MOST.entries;
  for (let depth = 0; level.length > 0; depth++) {
    const below: Found[] = [];
    for (const folder of level) {
      // Making a file changes its folder. A database is older than its conversations, and lies at the top.
      const mayHoldNew = depth === 0 || folder.stats.mtimeMs >= since;
      if (entriesLeft-- <= 0 || (!mayHoldNew && depth === root.depth)) continue;
      for (const entry of entriesOf(folder.path)) {
        if (depth === 0 && root.takes?.(entry.name) === false) continue;
        const isFolder = entry.isDirectory();
        const wanted = isFolder
          ? entersFolder(root, entry.name, depth)
          : mayHoldNew && takesEntry(root, entry.name);
        const file = path.join(folder.path, entry.name);
        const stats = wanted && entriesLeft-- > 0 ? tryStat(file) : undefined;
        if (stats && isFolder) below.push({ path: file, stats });
        else if (stats?.isFile() && (stats.mtimeMs >= since || isDatabase(file)))
          files.push({ path: file, stats });
      }
    }
    level = newestFirst(below);
    folders.push(...level.slice(0, MOST.foldersNoted));
  }
  // Shallow folders come first: a folder that holds a project's, or a month's, is changed seldom.
  for (const { path: folder, stats } of folders.slice(0, 2 * MOST.foldersNoted))
    consulted.note(folder, stats);
  return newestFirst(files).slice(0, MOST.files);
}

/** Last name first, which is newest first where names are dates. */
function entriesOf(folder: string): fs.Dirent[] {
  const entries = ignoringErrors(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? 1 : -1));
}

function newestFirst(found: Found[]): Found[] {
  return found.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
}
