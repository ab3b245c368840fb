// Keeps the store within its limits, and removes the bytes that nothing refers to. All of it needs the lock.
import fs from 'node:fs';
import path from 'node:path';
import { exists, listFolder, readText, removeFile, statOf, walk } from '../../workspace/files.js';
import { blobOf, type Change } from '../rules/change.js';
import { storeGit } from './git.js';
import type { ChangeRecord } from './location.js';
import { readLog, rewriteLog } from './log.js';
import { loosePath } from './objects.js';
import { currentPrompts, editPrompts } from './prompts.js';
import { Snapshot } from './snapshot.js';

export interface Bounds {
  /** How long changes are kept, in milliseconds. */
  keepFor: number;
  mostBytes: number;
}

const PRUNE_EVERY_MS = 24 * 3_600_000;
/** Pruning leaves this share of the limit free, and is due again once that much has been stored. */
const HEADROOM = 0.1;
/** The tally has a byte for each of these that was stored. */
const TALLY_UNIT = 16 * 1024;

export function noteGrowth({ store }: ChangeRecord, bytes: number): void {
  if (bytes > 0) fs.appendFileSync(path.join(store, 'grown'), '.'.repeat(Math.ceil(bytes / TALLY_UNIT)));
}

export function isPruneDue({ store }: ChangeRecord, { keepFor, mostBytes }: Bounds, now: Date): boolean {
  const last =
    Date.parse(readText(path.join(store, 'pruned')) ?? '') ||
    (statOf(path.join(store, 'HEAD'))?.mtimeMs ?? 0);
  const grown = (statOf(path.join(store, 'grown'))?.size ?? 0) * TALLY_UNIT;
  return Math.abs(now.getTime() - last) > Math.min(PRUNE_EVERY_MS, keepFor) || grown > mostBytes * HEADROOM;
}

/** Drops changes, oldest first, until the rest are young enough and fit. Files' present versions always stay. */
export function prune(record: ChangeRecord, { keepFor, mostBytes }: Bounds, now: Date): void {
  // Noted first, so that a prune which fails is not tried again at every call.
  fs.writeFileSync(path.join(record.store, 'pruned'), now.toISOString());
  removeFile(path.join(record.store, 'grown'));
  dropVanishedWorktrees(record);
  const sizes = objectSizes(record);
  const kept = snapshotBlobs(record);
  let total = [...kept].reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
  const oldest = new Date(Math.max(0, now.getTime() - keepFor)).toISOString();
  const changes = readLog(record);
  const lastDropped = changes.findLastIndex((change) => {
    const added = new Set(blobsOf(change).filter((id) => !kept.has(id)));
    total += [...added].reduce((sum, id) => sum + (sizes.get(id) ?? 0), JSON.stringify(change).length);
    if (change.at < oldest || total > mostBytes * (1 - HEADROOM)) return true;
    for (const id of added) kept.add(id);
    return false;
  });
  let index = 0;
  if (lastDropped >= 0) rewriteLog(record, (change) => (index++ <= lastDropped ? undefined : change));
  const prompts = new Set([
    ...changes.slice(lastDropped + 1).map(({ prompt }) => prompt),
    ...currentPrompts(record, Date.now() - keepFor),
  ]);
  editPrompts(record, ({ text }, id) => (prompts.has(id) ? text : undefined));
  removeObjects(record, (id) => !kept.has(id), sizes);
}

export function blobsOf({ files }: Pick<Change, 'files'>): string[] {
  return files.flatMap(({ before, after }) =>
    [before, after].flatMap((version) => (version ? blobOf(version) : [])),
  );
}

/** A snapshot of each checkout. */
export function snapshots(record: ChangeRecord): Snapshot[] {
  const parent = path.dirname(record.local);
  return listFolder(parent).map(({ name }) => new Snapshot({ ...record, local: path.join(parent, name) }));
}

function snapshotBlobs(record: ChangeRecord): Set<string> {
  return new Set(snapshots(record).flatMap((snapshot) => snapshot.versions().map(blobOf)));
}

/** Their changes stay in the log. */
function dropVanishedWorktrees({ local, repository }: ChangeRecord): void {
  const parent = path.dirname(local);
  for (const { name } of listFolder(parent)) {
    const worktree = /^worktree-(.+)$/s.exec(name)?.[1];
    if (worktree && repository && !exists(path.join(repository.commonDir, 'worktrees', worktree)))
      fs.rmSync(path.join(parent, name), { recursive: true, force: true });
  }
}

/** Every object's size on disk. */
function objectSizes(record: ChangeRecord): Map<string, number> {
  const args = [
    'cat-file',
    '--batch-all-objects',
    '--unordered',
    '--batch-check=%(objectname) %(objectsize:disk)',
  ];
  const listed = storeGit(record, args)
    .toString()
    .matchAll(/^(\w+) (\d+)$/gm);
  return new Map([...listed].map(([, id = '', size]) => [id, Number(size)]));
}

export function removeObjects(
  record: ChangeRecord,
  unwanted: (id: string) => boolean,
  sizes = objectSizes(record),
): void {
  const objects = path.join(record.store, 'objects');
  // What a killed writer left.
  for (const entry of walk(objects)) if (/\/(?:\.tmp-|tmp_)|\.keep$/.test(entry.name)) removeFile(entry.path);
  const doomed = [...sizes.keys()].filter(unwanted);
  for (const id of doomed) removeFile(loosePath(record, id));
  const packs = listFolder(path.join(objects, 'pack')).map(({ name }) => name);
  if (doomed.length === 0 || packs.length === 0) return;
  const left = [...objectSizes(record).keys()];
  if (!left.some(unwanted)) return;

  const packed = left.filter((id) => !unwanted(id) && !exists(loosePath(record, id)));
  const args = ['pack-objects', '--quiet', '--window=0', path.join(objects, 'pack', 'pack')];
  const fresh =
    packed.length > 0
      ? storeGit(record, args, { input: `${packed.join('\n')}\n` })
          .toString()
          .trim()
      : undefined;
  // In name order an index goes before its pack, so git never finds one without the other.
  for (const name of packs.sort())
    if (!fresh || !name.includes(fresh)) removeFile(path.join(objects, 'pack', name));
}
