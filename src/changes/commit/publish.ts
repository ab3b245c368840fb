// Moves the branch to a new commit and brings the project's index along, under git's own lock on the index.
// The index goes first: a plain `git commit` that sees the new commit then never has an index that would revert it.
// The lock is a hard link to a note, so after a kill the next command knows it for ours and can finish or roll back.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, GuardError, ignoringErrors } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { type FileLock, withLockFile } from '../../workspace/files/lock-file.js';
import { exists, readNote, rename, statOf, writeNote } from '../../workspace/files.js';
import type { ChangeRecord } from '../store/location.js';
import { type Entries, ProjectGit } from './project-git.js';

/** Commits wait for each other's hooks. A lock whose holder has died is taken over at once, if that can be seen. */
const QUEUE = { waitMs: 11 * 60_000, staleMs: 10 * 60_000 };
/**
 * A commit's process in a sandbox is not visible from outside, so one still publishing after this long is presumed
 * dead.
 */
const PUBLISHING_MS = 60_000;
const INDEX_WAIT_MS = 20_000;
const RETRY_MS = 20;

/** Where a checkout's commits keep their working files. */
export function commitFolder(local: string): string {
  return path.join(local, 'commit');
}

export function withCommitLock<T>(folder: string, work: (lock: FileLock) => T, times = QUEUE): T {
  fs.mkdirSync(folder, { recursive: true });
  return withLockFile(path.join(folder, 'lock'), times, work);
}

function filesOf({ scratch, repository }: ProjectGit) {
  return {
    note: path.join(scratch, 'publishing'),
    before: path.join(scratch, 'index-before'),
    after: path.join(scratch, 'index-after'),
    index: path.join(repository.gitDir, 'index'),
    lock: path.join(repository.gitDir, 'index.lock'),
  };
}

/** Runs `work` as this checkout's only `commit`, once any that was killed has been put right. */
export function asOnlyCommit<T>(
  record: ChangeRecord,
  work: (git: ProjectGit, lock: FileLock) => T,
  times = QUEUE,
): T {
  const git = new ProjectGit(record, commitFolder(record.local));
  const settled = (lock: FileLock): T => {
    if (exists(filesOf(git).note)) settle(git);
    return work(git, lock);
  };
  return withCommitLock(git.scratch, settled, times);
}

/** For any command: puts the index right if a `commit` was killed while it held git's lock. */
export function settleKilledCommit(record: ChangeRecord): void {
  const note = statOf(path.join(commitFolder(record.local), 'publishing'));
  if (!note) return;
  const staleMs = Date.now() - note.mtimeMs > PUBLISHING_MS ? 0 : QUEUE.staleMs;
  // It fails if that commit is still running, or `.git` is read-only here.
  ignoringErrors(() => asOnlyCommit(record, () => {}, { waitMs: 0, staleMs }));
}

export interface Publication {
  commit: string;
  parent?: string;
  /** For the reflog. */
  reason: string;
  /** What must change in the project's index, given a copy of it. It may throw to stop the commit. */
  restage(index: string): Entries;
}

/**
 * False if the branch is no longer at `parent`, and then nothing has changed. A lock that a kill leaves behind blocks
 * the person's git, so the new index is prepared first, and the lock is held only while the branch moves.
 */
export function publish(git: ProjectGit, { commit, parent, reason, restage }: Publication): boolean {
  const { note, before, after, index, lock } = filesOf(git);
  const deadline = Date.now() + INDEX_WAIT_MS;
  for (;;) {
    waitForIndex(lock, deadline);
    try {
      writeNote(note, { commit });
      // A hard link keeps the index's mtime, which git uses to detect racily clean entries.
      if (exists(index)) fs.linkSync(index, before);
      else git.run(['read-tree', '--empty'], { index: before });
      if (git.head() !== parent) return false;
      fs.linkSync(before, after);
      git.updateIndex(after, restage(after), commit.length);

      deferSignals();
      if (!linkIfFree(note, lock)) continue;
      // Git never writes an index in place, so one that has changed meanwhile is another file.
      const isCurrent = !exists(index) || inodeOf(index) === inodeOf(before);
      if (isCurrent) rename(after, index);
      if (isCurrent && !moveBranch(git, { commit, parent, reason })) return false;
      fs.unlinkSync(lock);
      if (isCurrent) return true;
    } finally {
      settle(git);
    }
  }
}

function moveBranch(git: ProjectGit, { commit, parent, reason }: Omit<Publication, 'restage'>): boolean {
  try {
    git.run(['update-ref', '-m', reason, 'HEAD', commit, parent ?? '']);
    return true;
  } catch (error) {
    if (git.head() === parent) throw error;
    return git.head() === commit;
  }
}

function inodeOf(file: string): bigint {
  return fs.statSync(file, { bigint: true }).ino;
}

function waitForIndex(lock: string, deadline: number): void {
  while (exists(lock) && Date.now() < deadline) sleepSync(RETRY_MS);
  if (Date.now() >= deadline)
    throw new GuardError('io', `Another git process holds ${lock}, so nothing was committed.`, {
      hints: ['Try again when it has ended. If none is running, remove that file.'],
    });
}

function linkIfFree(file: string, name: string): boolean {
  try {
    fs.linkSync(file, name);
    return true;
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
    return false;
  }
}

/** Holds back a signal that would end the process until the code that is running now has returned to the event loop. */
function deferSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'].filter((name) => process.listenerCount(name) === 0)) {
    const raise = (): boolean => process.kill(process.pid, signal);
    process.once(signal, raise);
    // Signals are delivered between two rounds of immediates.
    setImmediate(() => setImmediate(() => process.off(signal, raise)));
  }
}

/**
 * Cleans up after a publish, whether or not it finished. If git's lock is still ours and the branch has not moved, the
 * old index is restored: nobody else can have changed it meanwhile.
 */
function settle(git: ProjectGit): void {
  const { note, before, after, index, lock } = filesOf(git);
  const commit = readNote<{ commit: string }>(note)?.commit;
  if (commit && readNote<{ commit: string }>(lock)?.commit === commit) {
    const isReplaced = exists(before) && !exists(after);
    if (isReplaced && git.head() !== commit) rename(before, index);
    fs.unlinkSync(lock);
  }
  for (const file of [before, `${before}.lock`, after, `${after}.lock`, note])
    fs.rmSync(file, { force: true });
}
