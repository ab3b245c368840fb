// Tells what came with a repository from what was made on this machine. `files.ts` depends on this module, so it
// calls `fs` directly.

import fs from 'node:fs';
import path from 'node:path';
import { callerEnv } from '../../lib/caller.js';
import { ignoringErrors } from '../../lib/errors.js';
import { closing } from '../descriptors.js';
import { isTimeout, namesIn, runGit } from '../git.js';
import { STATE_DIR } from '../layout.js';
import { physicalPath, tryLstat, upward, within } from '../paths.js';
import { repositoryHolding } from './repository.js';

/** Holds the workspace's path. While it is newer than git's index, nothing has come into `state/` from git. */
const STAMP = 'checked';
const MAX_STAMP_BYTES = 8192;
const OPEN_TO_OTHERS = 0o007;

/** What git tracks at or under `name`, relative to `root`. Undefined if git cannot say. */
export function trackedUnder(root: string, name: string): string[] | undefined {
  if (!repositoryHolding(root)) return undefined;
  // A workspace mounted in a container is often another user's, and listing its index runs nothing.
  const list = ['ls-files', '-z', '--recurse-submodules', '--', `:(icase,literal)${name}`];
  try {
    return namesIn(runGit(['-c', 'safe.directory=*', ...list], { cwd: root, env: callerEnv() }).toString());
  } catch (error) {
    // A hook that has run out of time must not conclude that there is no git, and trust what a clone brought.
    if (isTimeout(error)) throw error;
    return undefined;
  }
}

/** The link that git tracks and that takes `file` out of the project at `root`, if there is one. */
export function committedLinkOut(root: string, file: string): string | undefined {
  const inside = within(root, physicalPath(file));
  if (inside !== undefined && !/(^|\/)\.git(\/|$)/i.test(inside)) return undefined;
  return [...upward(file)].find((step) => {
    const name = within(root, step);
    return name && tryLstat(step)?.isSymbolicLink() && trackedUnder(root, name)?.length;
  });
}

/** A committed stamp is never current, since git writes its index after the files that it checks out. */
export function isStateChecked(root: string): boolean {
  const gitDir = repositoryHolding(root)?.gitDir;
  return stampTime(root) > ((gitDir && tryLstat(path.join(gitDir, 'index'))?.mtimeMs) || 0);
}

/** Zero unless the stamp was made for this workspace. */
function stampTime(root: string): number {
  const stamp = path.join(root, STATE_DIR, STAMP);
  const stats = tryLstat(stamp);
  if (!stats?.isFile() || stats.size > MAX_STAMP_BYTES) return 0;
  return ignoringErrors(() => fs.readFileSync(stamp, 'utf8')) === `${root}\n` ? stats.mtimeMs : 0;
}

export function stampState(root: string): void {
  const { O_WRONLY, O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;
  const stamp = path.join(root, STATE_DIR, STAMP);
  // Not emptied first, so that a reader meanwhile never finds it blank.
  const write = (descriptor: number): void =>
    fs.ftruncateSync(descriptor, fs.writeSync(descriptor, `${root}\n`));
  // The stamp only saves time: without it, git is asked again.
  ignoringErrors(() => closing(fs.openSync(stamp, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK), write));
}

/** The entries of `state/` that this machine's guard did not make. */
export function foreignState(root: string): string[] {
  const state = path.join(root, STATE_DIR);
  const entries = ignoringErrors(() => fs.readdirSync(state, { withFileTypes: true })) ?? [];
  if (entries.length === 0) return [];
  const tracked = trackedUnder(root, STATE_DIR);
  const present = tracked?.filter((name) => tryLstat(path.join(root, name))) ?? [];
  const brought = new Set(present.map((name) => name.split('/')[2]?.toLowerCase()));
  // Without git, only the mode tells: the guard makes the folder private, and an unpacked archive is not.
  const unpacked = !tracked && !stampTime(root) && Boolean((tryLstat(state)?.mode ?? 0) & OPEN_TO_OTHERS);
  return entries
    .filter(
      (entry) =>
        entry.isSymbolicLink() ||
        brought.has(entry.name.toLowerCase()) ||
        // Keep a pending operation, which may be the only record of someone's work. `readIntent` limits a foreign
        // one.
        (unpacked && entry.name !== 'intent.json'),
    )
    .map(({ name }) => name);
}
