import path from 'node:path';
import { oncePerCall } from '../../lib/caller.js';
import { errnoOf } from '../../lib/errors.js';
import { exists, listFolder, lstatOf, replaceFile, statOf } from '../files.js';
import { gitSync } from '../git.js';
import { EVENTS_FILE, GUARD_DIR, SESSIONS_DIR, STATE_DIR } from '../layout.js';
import { physicalPath, upward, within } from '../paths.js';
import { isClientWorktree } from './client-worktrees.js';
import { type LinkedCheckout, linkedCheckoutAt, readGitFile } from './pointers.js';

export interface Checkout {
  top: string;
  /** The same folder in the checkout that keeps the sessions. Undefined if that is this one, or `folder` is outside. */
  inMain(folder: string): string | undefined;
}

/** Follows git's pointer files itself, because starting git would cost more than the rest of a hook. */
export const checkoutOf = oncePerCall((start: string): Checkout | undefined => {
  const top = [...upward(start)].find((folder) => statOf(path.join(folder, '.git')));
  if (!top) return undefined;
  const own = linkedCheckoutAt(top);
  const main = own ? mainCheckoutOf(own) : top;
  const candidates = own && !main ? checkoutsOf(own).filter((other) => !isClientWorktree(other.top)) : [];
  return {
    top,
    inMain(folder) {
      const relative = within(top, folder);
      if (relative === undefined) return undefined;
      const chosen = main ?? chooseSessionCheckout(candidates, relative)?.top ?? top;
      return chosen === top ? undefined : path.join(chosen, relative);
    },
  };
});

/**
 * In the git folder. With `--separate-git-dir` git does not note where the main checkout is, so the guard does,
 * in the form of git's `worktrees/<name>/gitdir`.
 */
const MAIN_CHECKOUT_NOTE = 'session-guard-checkout';

type Preference = (checkout: LinkedCheckout, folder: string) => boolean;

/**
 * Criteria for the checkout that keeps the sessions, strongest first. Only the chosen checkout ever gets `state/` and
 * event logs, which git never carries. So the choice is stable as worktrees and branches come and go, and git is needed
 * only before the first session.
 */
const PREFERENCES: Preference[] = [
  (_, folder) => (lstatOf(path.join(folder, STATE_DIR, 'active'))?.size ?? 0) > '\n'.length,
  (_, folder) => exists(path.join(folder, STATE_DIR)),
  (_, folder) => holdsRecords(path.join(folder, SESSIONS_DIR)),
  (_, folder) => exists(path.join(folder, GUARD_DIR)),
  ({ gitDir, common }) => gitDir === common && !isBare(common),
  ({ gitDir, common }) => gitDir !== common,
  ({ gitDir, common }) => branchIn(gitDir) === branchIn(common),
];

/**
 * Which checkout keeps the sessions of the folder at `relative`, where git names no main checkout: in a bare
 * repository, a submodule, or one made with `--separate-git-dir`. Every checkout gets the same answer.
 */
function chooseSessionCheckout(checkouts: LinkedCheckout[], relative: string): LinkedCheckout | undefined {
  let left = checkouts;
  for (const prefers of PREFERENCES) {
    if (left.length < 2) break;
    const preferred = left.filter((checkout) => prefers(checkout, path.join(checkout.top, relative)));
    if (preferred.length > 0) left = preferred;
  }
  return left[0];
}

function holdsRecords(sessions: string): boolean {
  return listFolder(sessions).some(({ name }) => exists(path.join(sessions, name, EVENTS_FILE)));
}

function isBare(common: string): boolean {
  return gitSync(common, `--git-dir=${common}`, 'config', '--bool', 'core.bare')?.trim() === 'true';
}

function branchIn(gitDir: string): string | undefined {
  return gitSync(gitDir, `--git-dir=${gitDir}`, 'symbolic-ref', '--quiet', 'HEAD');
}

/** The folder that holds the repository as its `.git`, in the usual layout. */
function mainCheckoutOf({ gitDir, common }: LinkedCheckout): string | undefined {
  const isUsual =
    gitDir !== common && path.basename(common) === '.git' && !exists(path.join(common, MAIN_CHECKOUT_NOTE));
  return isUsual ? path.dirname(common) : undefined;
}

/** The top folder of the main checkout, as seen from the linked worktree at `top`. A bare repository has none. */
export function mainCheckoutFrom(top: string): string | undefined {
  const own = linkedCheckoutAt(top);
  return (
    own && (mainCheckoutOf(own) ?? checkoutsOf(own).find(({ gitDir, common }) => gitDir === common)?.top)
  );
}

/** Every checkout of the repository that can be found, `own` among them, in the same order from any of them. */
function checkoutsOf(own: LinkedCheckout): LinkedCheckout[] {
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
  const own = top && linkedCheckoutAt(top);
  if (!own || own.gitDir !== own.common || topNamedBy(pointerTo(own)) === own.top) return;
  try {
    if (!['HEAD', 'objects', 'refs'].every((name) => exists(path.join(own.common, name)))) return;
    replaceFile(pointerTo(own), `${path.relative(own.common, path.join(own.top, '.git'))}\n`);
  } catch (error) {
    // A sandbox keeps git's folder read-only. The next command outside it writes the note.
    if (!errnoOf(error)) throw error;
  }
}
