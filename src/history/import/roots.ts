import fs from 'node:fs';
import path from 'node:path';
import type { Place } from '../../hosts/client.js';
import { HISTORIES } from '../../hosts/histories.js';
import type { Environment } from '../../lib/environment.js';
import { bytesAt } from '../../workspace/descriptors.js';
import { ifPresent, statOf, withOpenFile } from '../../workspace/files.js';
import { upward, within } from '../../workspace/paths.js';

const MAX_DEPTH = 8;
const WAL_INDEX_HEADER_BYTES = 48;
const NEVER_ENTERED = /^(node_modules|\.git|\.session-guard|tool-results)$/;
const NEVER_READ = /(\.(lock|tmp)|-(wal|shm|journal))$/;
const TRANSCRIPT_NAME = /\.(jsonl|ndjson|json|sqlite|db)\b/;

/** A folder to look in. Its filters apply to the names in it, and to the files below. */
export interface Root {
  folder: string;
  takes?: (name: string) => boolean;
  takesFile?: (name: string) => boolean;
  /** The file that was asked for, if one was. */
  file?: string;
  /** How many levels of folders to enter. */
  depth?: number;
  /** If set, the files here are reported to the user with this reason instead of being read. */
  unsupported?: string;
}

export interface TranscriptFile {
  path: string;
  root: Root;
  inode: number;
  modifiedMs: number;
  /** Changes whenever the content may have. */
  signature: string;
}

/** Where each program keeps its conversations, for every project. */
export function usualRoots(env: Environment, histories = HISTORIES): Root[] {
  return histories
    .flatMap(({ places }) => places)
    .flatMap((place): Root[] => {
      const { folder = '', entries, fileName, depth, unsupported } = place;
      const base = baseOf(env, place);
      if (!base) return [];
      const takes = (name: string): boolean => entries?.test(name) ?? true;
      const takesFile = (name: string): boolean =>
        fileName ? name === fileName : TRANSCRIPT_NAME.test(name);
      return [{ folder: path.resolve(base, folder), takes, takesFile, depth, unsupported }];
    });
}

export function baseOf(env: Environment, { home, variable }: Place): string | undefined {
  const userHome = env.HOME || env.USERPROFILE;
  return (variable && env[variable]) || (userHome && path.resolve(userHome, home));
}

/** The root for a file also covers its rotated copies and the folder of its subagents. */
export function rootAt(target: string): Root {
  if (statOf(target)?.isDirectory()) return { folder: target };
  const base = path.basename(target);
  const stem = base.replace(/(\.stream)?\.\w+$/, '');
  const takes = (name: string): boolean =>
    name === base ||
    name === stem ||
    name.startsWith(`${base}.`) ||
    (name.startsWith(stem) &&
      /^(\.stream|(\.stream)?\.\d+)\.(jsonl|ndjson)$/.test(name.slice(stem.length))) ||
    HISTORIES.some(({ belongsWith }) => belongsWith?.(stem, name));
  return { folder: path.dirname(target), takes, file: target };
}

/** Whether a change to this path can matter to a root. */
export function isRelevantTo({ folder, takes }: Root, changed: string): boolean {
  const [name] = within(folder, changed)?.split('/') ?? [];
  return name ? takes?.(name) !== false : within(changed, folder) !== undefined;
}

/** `depth` is that of the folder which holds it, and 0 for the root's own. */
export function entersFolder(root: Root, name: string, depth: number): boolean {
  return depth < (root.depth ?? MAX_DEPTH) && !NEVER_ENTERED.test(name);
}

export function takesEntry(root: Root, fileName: string): boolean {
  return !NEVER_READ.test(fileName) && root.takesFile?.(fileName) !== false;
}

/**
 * Every file that may be a transcript, and the folders to watch. For a root that does not exist yet, that is its
 * nearest existing ancestor. A path that cannot be read is among the failures, and the search continues.
 */
export function findTranscripts(roots: Root[]) {
  const failures = new Map<string, unknown>();
  const files = new Map<string, TranscriptFile>();
  const folders: string[] = [];
  const attempt = (target: string, look: () => void): void => {
    try {
      look();
    } catch (error) {
      failures.set(target, error);
    }
  };
  const visit = (root: Root, folder: string, depth: number): void => {
    const entries = ifPresent(() => fs.readdirSync(folder, { withFileTypes: true }));
    if (entries) folders.push(folder);
    for (const entry of entries ?? []) {
      if (depth === 0 && root.takes?.(entry.name) === false) continue;
      const target = folder.endsWith(path.sep) ? folder + entry.name : folder + path.sep + entry.name;
      attempt(target, () => {
        if (entry.isDirectory()) {
          if (entersFolder(root, entry.name, depth)) visit(root, target, depth + 1);
        } else if (target === root.file || takesEntry(root, entry.name)) {
          const found = statTranscript(target, root);
          if (found && files.get(target)?.root.file !== target) files.set(target, found);
        }
      });
    }
  };
  for (const root of roots) {
    attempt(root.folder, () => {
      const nearest = [...upward(root.folder)].find((folder) => statOf(folder)?.isDirectory());
      if (nearest === root.folder) visit(root, nearest, 0);
      else if (nearest) folders.push(nearest);
    });
  }
  return { files: [...files.values()], folders, failures };
}

export function statTranscript(file: string, root: Root): TranscriptFile | undefined {
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  // A database in WAL mode changes without its own file being touched.
  const log = isDatabase(file) || file === root.file ? statOf(`${file}-wal`) : undefined;
  const signature = `${stats.ino} ${stats.size} ${stats.ctimeMs} ${log?.size ? `${log.size} ${log.mtimeMs} ${lastCommit(file)}` : ''}`;
  return { path: file, root, inode: stats.ino, modifiedMs: stats.mtimeMs, signature };
}

/**
 * The header of the WAL index, which changes with each commit. SQLite updates it last, through shared memory, so a
 * commit can become visible with no change of size or time and no file event.
 */
function lastCommit(database: string): string {
  const header = withOpenFile(`${database}-shm`, (index) => bytesAt(index, 0, WAL_INDEX_HEADER_BYTES));
  return header?.toString('hex') ?? '';
}

/** A database's modification time is unreliable, since changes go to its write-ahead log. */
export function isDatabase(file: string): boolean {
  return /\.(db|sqlite3?)$/.test(file);
}
