// Keeps the store within its limits. It plans with no lock held, and takes the lock only for short writes,
// so hooks go on recording meanwhile. The log is cut before the blobs, so a kill leaves only unused blobs.

import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { groupBy, inBatches } from '../../lib/lists.js';
import { inlineList, named } from '../../lib/text.js';
import { sleepSync } from '../../lib/time.js';
import { processStamp } from '../../workspace/files/process-stamp.js';
import { exists, readText, removeFile, replaceFile, statOf, walk } from '../../workspace/files.js';
import { archivedPrompts, archiveVersion, dropArchive } from '../authorship/archive.js';
import { authoredVersions } from '../authorship/versions.js';
import { blobsOf, type Change, withoutFiles } from '../rules/change.js';
import { fileHistories, type Step } from '../rules/file-history.js';
import { dropCheckpoints } from '../store/checkpoints.js';
import { allCheckouts, type ChangeRecord, recordAt, worktreeGitDir } from '../store/location.js';
import { type Lock, withLock } from '../store/lock.js';
import { followLog, readLog, rewriteLog } from '../store/log.js';
import { listLosses, unmarkLoss } from '../store/losses.js';
import { commandId, currentPrompts, expirePrompt, listPrompts } from '../store/prompts.js';
import { checkStore } from '../store/setup.js';
import { allSnapshots, Snapshot } from '../store/snapshot.js';
import { commitFacts, committedBlobs } from './commit-facts.js';
import { type Episode, episodesOf } from './episodes.js';
import { chooseDrops, type Drops, type StoreContents } from './policy.js';
import { hasGrown, type PruneJob, pruneFile } from './schedule.js';
import { objectSizes, removeObjects } from './sweep.js';

/** A prune fills this share of the size limit, which leaves room for what is stored before the next one. */
const FILL = 0.85;
const ITEMS_AT_ONCE = 100;
/** Longer than a waiting hook sleeps between its tries for the lock. */
const YIELD_MS = 10;

type Locked = (work: (lock: Lock) => void) => void;

export function prune(record: ChangeRecord, job: Omit<PruneJob, 'checkout'>): void {
  if (checkStore(record) === undefined) return;
  const [claim, stamp] = [pruneFile(record, 'pruning'), processStamp()];
  const locked: Locked = (work) => {
    withLock(record, (lock) => {
      if (readText(claim) !== stamp) throw new GuardError('io', 'The store changed under this prune.');
      work(lock);
    });
    sleepSync(YIELD_MS);
  };
  withLock(record, () => fs.writeFileSync(claim, stamp));
  try {
    do {
      // Removed first, so that a prune which fails is not tried again at every call.
      removeFile(pruneFile(record, 'grown'));
      pruneOnce(record, job, locked);
    } while (hasGrown(record, job.mostBytes));
  } finally {
    if (readText(claim) === stamp) removeFile(claim);
  }
}

/** Deletes these blobs, and all that was derived from the versions of these paths. Needs the lock. */
export function purge(record: ChangeRecord, paths: string[], blobs: Set<string>): void {
  // This stops a prune that is under way, whose plan could bring back what is being forgotten.
  removeFile(pruneFile(record, 'pruning'));
  dropCheckpoints(record);
  for (const name of paths) dropArchive(record, name);
  // Last, since the bytes are how a second run finds the rest.
  removeObjects(record, blobs, (work) => work(new Set()));
}

function pruneOnce(record: ChangeRecord, job: Omit<PruneJob, 'checkout'>, locked: Locked): void {
  locked(() => dropVanishedWorktrees(record));
  // These are listed before the log is read, so that nothing which arrives in between looks unused.
  const [sizes, prompts, losses] = [objectSizes(record), listPrompts(record), listLosses(record)];
  const current = currentPrompts(record, job.expireBefore ?? 0);
  const holdings = holdingsOf(record, sizes, losses);
  const room = job.mostBytes * FILL - sizeOfFolders(record, ['prompts', 'authors']);
  const drops = chooseDrops(holdings, { ...job, room });

  archiveAuthors(record, holdings, drops, locked);
  if (drops.steps.size > 0) {
    rewriteLog(record, withoutSteps(holdings.episodes, drops.steps), { locked });
    locked(() => dropCheckpoints(record));
  }
  if (drops.unsettled.size > 0)
    replaceFile(pruneFile(record, 'evicted'), evictionNotice(drops, job.mostBytes));

  const readNewChanges = followLog(record);
  const kept = readNewChanges();
  const unused = new Set(sizes.keys());
  for (const id of [...blobsIn(kept), ...holdings.present.keys()]) unused.delete(id);
  const revived = new Set<string>();
  const planned = new Set(holdings.changes.map(({ id, at }) => id + at));
  const revive = (changes: Change[]): void => {
    for (const blob of blobsIn(changes.filter(({ id, at }) => !planned.has(id + at)))) revived.add(blob);
  };
  revive(kept);
  removeObjects(record, new Set([...unused, ...drops.present]), (work) =>
    locked((lock) => {
      revive(readNewChanges());
      const inSnapshots = allSnapshots(record).flatMap((snapshot) => [...snapshot.files(), ...snapshot.held]);
      for (const id of inSnapshots.flatMap(blobsOf)) if (!drops.present.has(id)) revived.add(id);
      lock.confirm();
      work(revived);
    }),
  );

  const ids = new Set(kept.map(({ id }) => id));
  for (const id of losses) if (!ids.has(id)) unmarkLoss(record, id);
  const inUse = new Set([
    ...kept.map(({ prompt }) => prompt),
    ...current,
    ...[...ids, ...losses].map(commandId),
  ]);
  const archived = archivedPrompts(record);
  const expired = prompts.filter(({ id, isExcerpt }) => !inUse.has(id) && !(isExcerpt && archived.has(id)));
  inSlices(expired, locked, ({ id }) => expirePrompt(record, id, archived.has(id)));
}

function blobsIn(changes: Change[]): string[] {
  return changes.flatMap(({ files }) => files.flatMap(blobsOf));
}

function holdingsOf(record: ChangeRecord, sizes: StoreContents['sizes'], losses: string[]): StoreContents {
  const changes = readLog(record);
  const blobs = committedBlobs(record, changes);
  const episodes = [...groupBy(changes, ({ worktree }) => worktree)].flatMap(([worktree, own]) => {
    const checkout = recordAt(record, worktree);
    const snapshot = checkout && new Snapshot(checkout);
    const files = fileHistories(own, (name) => snapshot?.version(name));
    // The work of a worktree that was removed is looked for in this checkout's commit.
    const facts = commitFacts(checkout ?? record, files, blobs);
    return files.flatMap((file) => episodesOf(file, facts));
  });
  const present = new Map<string, string>();
  for (const file of allSnapshots(record).flatMap((snapshot) => snapshot.files()))
    for (const id of blobsOf(file)) present.set(id, file.path);
  return { episodes, changes, present, sizes, losses: new Set(losses) };
}

/** Notes who wrote the lines of the committed work that is about to leave the log. */
function archiveAuthors(record: ChangeRecord, holdings: StoreContents, drops: Drops, locked: Locked): void {
  const runs = holdings.episodes
    .filter(({ steps, fate }) => fate === 'committed' && steps.some((step) => drops.steps.has(step)))
    .map(({ steps }) => steps);
  inSlices(authoredVersions(record, runs), locked, (version) => archiveVersion(record, version));
}

/** An edit for `rewriteLog`. A rename over a file is two steps, and its entry stays unless both go. */
function withoutSteps(episodes: Episode[], dropped: Set<Step>): (change: Change) => Change | undefined {
  const keyOf = ({ id, at, worktree, byGit }: Change, name: string): string =>
    JSON.stringify([id, at, worktree, byGit, name]);
  const goes = new Map<string, boolean>();
  for (const step of episodes.flatMap(({ steps }) => steps)) {
    const { change, before, after } = step;
    for (const key of change ? [keyOf(change, before.path), keyOf(change, after.path)] : [])
      goes.set(key, dropped.has(step) && goes.get(key) !== false);
  }
  return (change) => withoutFiles(change, (name) => goes.get(keyOf(change, name)));
}

function inSlices<T>(items: T[], locked: Locked, work: (item: T) => void): void {
  for (const batch of inBatches(items, ITEMS_AT_ONCE)) locked(() => batch.forEach(work));
}

function sizeOfFolders({ store }: ChangeRecord, names: string[]): number {
  const files = names.flatMap((name) => [...walk(path.join(store, name))]);
  return files.reduce((sum, file) => sum + (statOf(file.path)?.size ?? 0), 0);
}

function evictionNotice({ unsettled }: Drops, mostBytes: number): string {
  const files = inlineList([...unsettled], 3, named);
  return [
    `The record of changes reached its limit of ${Math.ceil(mostBytes / 1024 ** 2)} MB, so it dropped versions of uncommitted or destroyed work in ${files}.`,
    'Those can no longer be restored. Ignore large files in .gitignore, or raise "changes.megabytes" in the config.',
  ].join(' ');
}

/** Their changes stay in the log. */
function dropVanishedWorktrees(record: ChangeRecord): void {
  for (const checkout of allCheckouts(record)) {
    const gitDir = worktreeGitDir(checkout);
    if (gitDir && !exists(gitDir)) fs.rmSync(checkout.local, { recursive: true, force: true });
  }
}
