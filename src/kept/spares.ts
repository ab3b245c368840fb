// Conversations, backups and the markers of `forget` are ignored by git, so a script's `git clean -x` removes them.
// Each therefore has a second name, a hard link in the record's store under `.git`. That takes no room, and follows
// every append. When the first name goes, the link count drops to 1 and the change time says when that was.
import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { whyNotRecording } from '../changes/open.js';
import { openCalls } from '../changes/store/calls.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { checkStore } from '../changes/store/setup.js';
import { FILE_CLOCK_LAG_MS } from '../lib/caller.js';
import { errnoOf, ignoringErrors } from '../lib/errors.js';
import { pointerFile, readPointer } from '../sessions/pointer.js';
import { allSessionFolders } from '../sessions/store.js';
import {
  exists,
  lstatOf,
  readNote,
  removeFile,
  type TreeEntry,
  walk,
  writeNote,
} from '../workspace/files.js';
import {
  BACKUPS_DIR,
  EVENTS_FILE,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SESSIONS_DIR,
  SUMMARY_FILE,
  UNFILED_FOLDER,
} from '../workspace/layout.js';
import { assertNoSymlink } from '../workspace/own-folders.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';

const UNFILED = `${SESSIONS_DIR}/${UNFILED_FOLDER}`;
const SESSION_RECORDS = [IGNORE_FILE, EVENTS_FILE, METADATA_FILE, SUMMARY_FILE, HISTORY_FOLDER];
/** Temporary files and locks, whose names begin with a dot. */
const DRAFT = /\/\.(?!gitignore$)/;

interface SparesNote {
  /** The folders that have spares, relative to the workspace: the backups, the unfiled history and each session. */
  folders: string[];
}

/** Read around every command, so it is kept short. */
interface SentinelNote {
  /** Differs when a session, a backup or a marker may have come or gone. */
  stamp: string;
  /** A sample of folders whose `.gitignore` is checked. If one is missing, a command has removed ignored files. */
  sentinels: string[];
}

const isSession = (folder: string): boolean => folder !== BACKUPS_DIR && folder !== UNFILED;
const spareFolder = ({ store }: ChangeRecord): string => path.join(store, 'spare');

/** Without a repository there is no `git clean`, and the store is as exposed as the files. */
function recordWithSpares({ workspace, env }: Guard): ChangeRecord | undefined {
  const record = locateRecord(workspace, env);
  return record.repository && record;
}

function foldersStamp(workspace: Workspace): string {
  const { root, sessions, archive, backups } = workspace;
  const watched = [sessions, archive, backups, pointerFile(workspace), path.join(root, UNFILED, 'forgotten')];
  return watched.map((file) => lstatOf(file)?.mtimeMs).join();
}

/** The files and folders of one of the folders that have spares, from `base`, parents first. */
function entriesOf(base: string, folder: string): TreeEntry[] {
  const names = isSession(folder) ? SESSION_RECORDS.map((name) => `${folder}/${name}`) : [folder];
  return names
    .flatMap((name) => {
      const file = path.join(base, name);
      const stats = lstatOf(file);
      return stats
        ? [{ name, path: file, stats }, ...(stats.isDirectory() ? walk(file, `${name}/`) : [])]
        : [];
    })
    .filter(({ stats }) => stats.isFile() || stats.isDirectory())
    .filter(({ name }) => !DRAFT.test(name.slice(folder.length)));
}

/**
 * Updates the spares to match the workspace. While the stamp is unchanged, `written` checks only the folders that a
 * turn writes to, and `changed` checks nothing.
 */
export function refreshSpares(guard: Guard, extent: 'changed' | 'written' | 'all'): void {
  const record = recordWithSpares(guard);
  if (!record || whyNotRecording(guard)) return;
  const { workspace } = guard;
  const spares = spareFolder(record);
  const stamp = foldersStamp(workspace);
  const isWhole =
    extent === 'all' || readNote<SentinelNote>(path.join(spares, 'sentinels.json'))?.stamp !== stamp;
  if ((!isWhole && extent === 'changed') || ignoringErrors(() => checkStore(record)) === undefined) return;
  const active = readPointer(workspace);
  const written = [UNFILED, ...(active ? [`${SESSIONS_DIR}/${active}`] : [])];
  const sessions = isWhole
    ? allSessionFolders(workspace).flatMap((folder) => within(workspace.root, folder.path) ?? [])
    : [];
  const folders = isWhole ? [BACKUPS_DIR, UNFILED, ...sessions] : written;
  if (isWhole) {
    const listFile = path.join(spares, 'folders.json');
    const present = new Set(folders);
    for (const folder of readNote<SparesNote>(listFile)?.folders ?? [])
      if (!present.has(folder)) fs.rmSync(path.join(spares, folder), { recursive: true, force: true });
    writeNote(listFile, { folders });
  }
  for (const folder of folders) linkFolder(workspace.root, spares, folder);
  const lastUsed = sessions.findLast((folder) => exists(path.join(spares, folder, HISTORY_FOLDER)));
  const sentinels = [BACKUPS_DIR, ...written, ...(lastUsed ? [`${lastUsed}/${HISTORY_FOLDER}`] : [])];
  if (isWhole) writeNote(path.join(spares, 'sentinels.json'), { stamp, sentinels } satisfies SentinelNote);
}

function linkFolder(root: string, spares: string, folder: string): void {
  const wanted = new Map(entriesOf(root, folder).map((entry) => [entry.name, entry]));
  for (const spare of entriesOf(spares, folder)) {
    const { stats } = wanted.get(spare.name) ?? {};
    if (spare.stats.isDirectory() ? stats?.isDirectory() : stats?.ino === spare.stats.ino)
      wanted.delete(spare.name);
    else fs.rmSync(spare.path, { recursive: true, force: true });
  }
  // A file system without hard links, or a `sessions/` on another one, leaves the files without spares.
  for (const entry of wanted.values()) ignoringErrors(() => link(entry, spares));
}

function link({ name, path: from, stats }: TreeEntry, base: string): void {
  const to = assertNoSymlink(path.join(base, name));
  fs.mkdirSync(path.dirname(to), { recursive: true });
  if (stats.isDirectory()) fs.mkdirSync(to, stats.mode & 0o777);
  else fs.linkSync(from, to);
}

/** Puts back what vanished while an agent's command was running, and returns how many files that is. */
export function restoreSpares(guard: Guard): number {
  const record = recordWithSpares(guard);
  if (!record) return 0;
  const spares = spareFolder(record);
  const sentinelFile = path.join(spares, 'sentinels.json');
  const { sentinels = [] } = readNote<SentinelNote>(sentinelFile) ?? {};
  if (!sentinels.some((folder) => lstatOf(path.join(spares, folder, IGNORE_FILE))?.nlink === 1)) return 0;

  const { root } = guard.workspace;
  const starts = openCalls(record).flatMap(({ command, openedAt }) => (command ? openedAt : []));
  const since = Math.min(...starts) - FILE_CLOCK_LAG_MS;
  let count = 0;
  for (const folder of readNote<SparesNote>(path.join(spares, 'folders.json'))?.folders ?? []) {
    const missing = entriesOf(spares, folder).filter(({ name }) => !exists(path.join(root, name)));
    const files = missing.filter(({ stats }) => stats.isFile());
    // A file that still has another name was moved, as when its session is archived or merged.
    const wasMoved = isSession(folder) && files.some(({ stats }) => stats.nlink > 1);
    const lost = new Set(files.filter(({ stats }) => stats.nlink === 1 && stats.ctimeMs >= since));
    if (wasMoved || lost.size === 0) continue;
    for (const entry of missing.filter((one) => one.stats.isDirectory() || lost.has(one))) {
      try {
        link(entry, root);
      } catch (error) {
        // Another hook is putting them back too.
        if (errnoOf(error) !== 'EEXIST') throw error;
      }
    }
    count += lost.size;
  }
  removeFile(sentinelFile);
  refreshSpares(guard, 'all');
  return count;
}

/** For `forget`, which replaces files and would leave their old text under the second name. */
export function dropSpares(guard: Guard): void {
  const record = recordWithSpares(guard);
  if (!record) return;
  removeFile(path.join(spareFolder(record), 'sentinels.json'));
  fs.rmSync(spareFolder(record), { recursive: true, force: true });
}
