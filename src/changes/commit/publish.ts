// Moves the branch to a new commit and brings the project's index along, under git's own lock on the index.
// The index goes first: a plain `git commit` that sees the new commit then never has an index that would revert it.
// The lock is a hard link to a note, so after a kill the next command knows it for ours and can finish or roll back.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, GuardError, ignoringErrors } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { withLockFile } from '../../workspace/files/lock-file.js';
import { exists, readNote, rename, statOf, writeNote } from '../../workspace/files.js';
import type { ChangeRecord } from '../store/location.js';
import type { Lock } from '../store/lock.js';
import { type Entries, ProjectGit } from './project-git.js';

/** Commits wait for each other's hooks. A lock whose holder has died is taken over at once, if that can be seen. */
const QUEUE = { waitMs: 11 * 60_000, staleMs: 10 * 60_000 };
/** A commit in a sandbox cannot be seen from outside it, but one that is still publishing after this long is dead. */
const PUBLISHING_MS = 60_000;
const INDEX_WAIT_MS = 20_000;
const RETRY_MS = 20;

function filesOf({ local, repository }: ChangeRecord) {
  const [folder, index] = [path.join(local, 'commit'), path.join(repository?.gitDir ?? '', 'index')];
  const [note, before, after] = [
    path.join(folder, 'publishing'),
    path.join(folder, 'index-before'),
    path.join(folder, 'index-after'),
  ];
  return { folder, note, before, after, index, lock: `${index}.lock` };
}

/** Runs `work` as this checkout's only `commit`, once any that was killed has been put right. */
export function asOnlyCommit<T>(
  record: ChangeRecord,
  work: (git: ProjectGit, lock: Lock) => T,
  times = QUEUE,
): T {
  const { folder, note } = filesOf(record);
  const git = new ProjectGit(record, folder);
  fs.mkdirSync(folder, { recursive: true });
  return withLockFile(path.join(folder, 'lock'), times, (lock) => {
    if (exists(note)) settle(git);
    return work(git, lock);
  });
}

/** For any command: puts the index right if a `commit` was killed while it held git's lock. */
export function settleKilledCommit(record: ChangeRecord): void {
  const note = statOf(filesOf(record).note);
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

/** False if the branch is no longer at `parent`, and then nothing has changed. */
export function publish(git: ProjectGit, { commit, parent, reason, restage }: Publication): boolean {
  const { note, before, after, index, lock } = filesOf(git.record);
  let isDone = false;
  writeNote(note, { commit });
  try {
    takeIndexLock(note, lock);
    if (git.head() !== parent) return false;
    // Links keep the index's time, by which git tells the entries that it cannot trust.
    if (exists(index)) fs.linkSync(index, before);
    else git.run(['read-tree', '--empty'], { variables: { GIT_INDEX_FILE: before } });
    fs.linkSync(before, after);
    git.updateIndex(after, restage(after), commit.length);
    rename(after, index);
    try {
      git.run(['update-ref', '-m', reason, 'HEAD', commit, parent ?? '']);
    } catch (error) {
      if (git.head() === parent) throw error;
      return git.head() === commit;
    }
    isDone = true;
    return true;
  } finally {
    settle(git, isDone);
  }
}

function takeIndexLock(note: string, lock: string): void {
  for (let waited = 0; ; waited += RETRY_MS) {
    try {
      fs.linkSync(note, lock);
      return;
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw error;
    }
    if (waited >= INDEX_WAIT_MS)
      throw new GuardError('io', `Another git process holds ${lock}, so nothing was committed.`, {
        hints: ['Try again when it has ended. If none is running, remove that file.'],
      });
    sleepSync(RETRY_MS);
  }
}

/** While the lock is ours, nobody else has changed the index, so it can be put back if the branch has not moved. */
function settle(git: ProjectGit, isDone = false): void {
  const { note, before, after, index, lock } = filesOf(git.record);
  const commit = readNote<{ commit: string }>(note)?.commit;
  if (commit && readNote<{ commit: string }>(lock)?.commit === commit) {
    if (!isDone && exists(before) && git.head() !== commit) rename(before, index);
    fs.unlinkSync(lock);
  }
  for (const file of [before, `${before}.lock`, after, `${after}.lock`, note])
    fs.rmSync(file, { force: true });
}
