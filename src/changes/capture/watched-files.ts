// Keeps a watcher on the folders that the record covers, and turns its events into the candidates of a scan.
import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { isRecordable } from '../rules/scope.js';
import type { ChangeRecord } from '../store/location.js';
import { decodeName, fileAt } from '../store/names.js';
import type { Snapshot } from '../store/snapshot.js';
import { Disk } from './disk.js';
import { ignoredAmong, trackedAmong } from './listing.js';
import type { Watcher } from './watcher.js';

const MAX_REMEMBERED_IGNORED = 10_000;

export interface Watching {
  record: ChangeRecord;
  watcher: Watcher;
  snapshot: Snapshot;
  /** Git's options for the record's own ignore rules. */
  options: string[];
}

export function isIgnoreFile(name: string): boolean {
  return path.posix.basename(name) === '.gitignore';
}

/** Watches every covered folder afresh. A listing must follow, for what changed before. */
export function watchCheckout(watching: Watching): void {
  const { watcher } = watching;
  watcher.ignored.clear();
  watcher.unwatch('', watchTrees(watching, ['']).watched);
}

/**
 * The files that may differ from the snapshot, or undefined if only a listing can tell.
 * `trackedChanged` says that the project's index has changed since the last listing.
 */
export function changedFiles(watching: Watching, trackedChanged: boolean): string[] | undefined {
  const { record, watcher, snapshot, options } = watching;
  const disk = new Disk(record.checkout);
  const [known, unknown, folders] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const name of watcher.changed) {
    if (isIgnoreFile(name) || name.endsWith('/.git')) return undefined;
    const stats = disk.lstat(name);
    // An event does not say whether a folder was replaced, so always treat it as new.
    if (watcher.isWatching(name) || stats?.isDirectory()) {
      watcher.unwatch(name);
      for (const inner of snapshot.namesUnder(name)) known.add(inner);
    }
    if (snapshot.entry(name)) known.add(name);
    if (stats?.isDirectory()) folders.push(name);
    else if (stats) unknown.add(name);
  }

  // Only the topmost: the others lie in a folder that was unwatched above, and are found by walking that.
  const topmost = folders.filter((name) => watcher.isWatchingFolderOf(name));
  const walked = watchTrees(watching, coveredFolders(watching, topmost), (name) => unknown.add(name));
  if (walked.hasRepository || !watcher.isOpen) return undefined;

  const files = [...unknown].filter(
    (name) => isRecordable(name) && !snapshot.entry(name) && !watcher.ignored.has(name),
  );
  const ignored = ignoredAmong(record, { files }, options);
  const tracked = trackedAmong(record, [...ignored]);
  // `git add --force` may have brought an existing file into the record. Only a listing can tell that from a new file.
  if (tracked.length > 0 && trackedChanged) return undefined;
  for (const name of tracked) ignored.delete(name);
  rememberIgnored(watcher, ignored);
  return [...known, ...files.filter((name) => !ignored.has(name))].sort();
}

/** Each folder is watched before it is read, so that no file can appear unnoticed in between. */
function watchTrees(
  watching: Watching,
  roots: string[],
  onFile?: (name: string) => void,
): { watched: Set<string>; hasRepository: boolean } {
  const { record, watcher } = watching;
  const result = { watched: new Set<string>(), hasRepository: false };
  for (let level = roots; level.length > 0; ) {
    const next: string[] = [];
    for (const folder of level) {
      if (!watcher.watch(folder)) continue;
      const entries = entriesOf(record, folder);
      result.watched.add(folder);
      if (folder !== '' && entries.some(({ name }) => name === `${folder}/.git`)) {
        result.hasRepository = true;
        // As in a listing, files that were recorded before `git init` stay covered.
        if (!watching.snapshot.hasFilesIn(folder)) {
          result.watched.delete(folder);
          continue;
        }
      }
      for (const { name, isFolder } of entries) {
        if (isFolder) next.push(name);
        else onFile?.(name);
      }
    }
    level = coveredFolders(watching, next);
  }
  return result;
}

function entriesOf({ checkout }: ChangeRecord, folder: string): { name: string; isFolder: boolean }[] {
  const prefix = folder === '' ? '' : `${folder}/`;
  const read = () => fs.readdirSync(fileAt(checkout, folder), { withFileTypes: true, encoding: 'buffer' });
  return (ignoringErrors(read) ?? []).map((entry) => ({
    name: prefix + decodeName(entry.name),
    isFolder: entry.isDirectory(),
  }));
}

/** Those that hold recorded files, or that no rule ignores. */
function coveredFolders({ record, watcher, snapshot, options }: Watching, names: string[]): string[] {
  const possible = names.filter(
    (name) => path.posix.basename(name) !== '.git' && !watcher.ignored.has(`${name}/`),
  );
  const folders = possible.filter((name) => !snapshot.hasFilesIn(name));
  const ignored = ignoredAmong(record, { folders }, options);
  rememberIgnored(watcher, ignored, '/');
  return possible.filter((name) => !ignored.has(name));
}

function rememberIgnored({ ignored }: Watcher, names: Iterable<string>, suffix = ''): void {
  if (ignored.size > MAX_REMEMBERED_IGNORED) ignored.clear();
  for (const name of names) ignored.add(name + suffix);
}
