// Git's own record of a repository's checkouts, read without starting git.
import path from 'node:path';
import { errnoOf } from '../lib/errors.js';
import { exists, listFolder, readText, replaceFile, statOf } from './files.js';
import { physicalPath, upward } from './paths.js';

/**
 * In the git folder. With `--separate-git-dir` git does not note where the main checkout is, so the guard does,
 * in the form of git's `worktrees/<name>/gitdir`. The shim reads it too.
 */
const MAIN_CHECKOUT_NOTE = 'session-guard-checkout';

/** A checkout whose `.git` is a file. */
export interface LinkedCheckout {
  top: string;
  gitDir: string;
  /** The git folder that all checkouts share. It is `gitDir` itself unless `git worktree add` made this one. */
  common: string;
}

/** Undefined for a file that is not there, or is another user's. */
export function readGitFile(...names: string[]): string | undefined {
  try {
    return readText(path.join(...names))?.trim();
  } catch (error) {
    if (errnoOf(error)) return undefined;
    throw error;
  }
}

export function linkedCheckoutAt(top: string): LinkedCheckout | undefined {
  const named = /^gitdir: (.+)$/m.exec(readGitFile(top, '.git') ?? '')?.[1];
  if (!named) return undefined;
  const gitDir = physicalPath(path.resolve(top, named.trim()));
  const common = readGitFile(gitDir, 'commondir');
  return { top, gitDir, common: common ? physicalPath(path.resolve(gitDir, common)) : gitDir };
}

/** The folder that holds the repository as its `.git`, in the usual layout. */
export function mainCheckoutOf({ gitDir, common }: LinkedCheckout): string | undefined {
  const isUsual =
    gitDir !== common && path.basename(common) === '.git' && !exists(path.join(common, MAIN_CHECKOUT_NOTE));
  return isUsual ? path.dirname(common) : undefined;
}

/** Every checkout of the repository that can be found, `own` among them, in the same order from any of them. */
export function checkoutsOf(own: LinkedCheckout): LinkedCheckout[] {
  const { common } = own;
  const ownPointer = pointerTo(own);
  const pointers = listFolder(path.join(common, 'worktrees')).map(({ name }) =>
    path.join(common, 'worktrees', name, 'gitdir'),
  );
  const recordedTop = topNamedBy(ownPointer);
  const found = new Map([[own.gitDir, own]]);
  const add = (top: string): boolean => {
    const other = linkedCheckoutAt(physicalPath(top));
    if (other?.common !== common) return false;
    if (!found.has(other.gitDir)) found.set(other.gitDir, other);
    return true;
  };
  for (const pointer of [path.join(common, MAIN_CHECKOUT_NOTE), ...pointers]) {
    const top = topNamedBy(pointer);
    // Git's paths are absolute. Where the checkouts were moved or mounted together, each moved as this one did.
    if (top && !add(top) && recordedTop) add(path.resolve(own.top, path.relative(recordedTop, top)));
  }
  // People put a `.git` file beside a bare repository, so that git works in the folder of the worktrees.
  add(path.dirname(common));
  return [...found.values()].sort((a, b) => (a.gitDir < b.gitDir ? -1 : 1));
}

function pointerTo({ gitDir, common }: LinkedCheckout): string {
  return path.join(gitDir, gitDir === common ? MAIN_CHECKOUT_NOTE : 'gitdir');
}

function topNamedBy(pointer: string): string | undefined {
  const named = readGitFile(pointer);
  return named ? path.dirname(path.resolve(path.dirname(pointer), named)) : undefined;
}

/** Lets worktrees find the workspace at `root`, if it is in a main checkout that git has no record of. */
export function noteMainCheckout(root: string): void {
  const top = [...upward(root)].find((folder) => exists(path.join(folder, '.git')));
  const own = top && statOf(path.join(top, '.git'))?.isFile() ? linkedCheckoutAt(top) : undefined;
  if (!own || own.gitDir !== own.common || topNamedBy(pointerTo(own)) === own.top) return;
  try {
    if (!['HEAD', 'objects', 'refs'].every((name) => exists(path.join(own.common, name)))) return;
    replaceFile(pointerTo(own), `${path.relative(own.common, path.join(own.top, '.git'))}\n`);
  } catch (error) {
    // A sandbox keeps git's folder read-only. The next command outside it writes the note.
    if (!errnoOf(error)) throw error;
  }
}
