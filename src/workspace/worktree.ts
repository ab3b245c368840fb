import path from 'node:path';
import { isClientWorktree } from './client-worktrees.js';
import { statOf } from './files.js';
import { upward, within } from './paths.js';
import { checkoutsOf, linkedCheckoutAt, mainCheckoutOf } from './repository.js';
import { chooseSessionCheckout } from './session-checkout.js';

export interface Checkout {
  top: string;
  /** The same folder in the checkout that keeps the sessions. Undefined if that is this one, or `folder` is outside. */
  inMain(folder: string): string | undefined;
}

/** Reads git's own files, because starting git would cost more than the rest of a hook. */
export function checkoutOf(start: string): Checkout | undefined {
  for (const top of upward(start)) {
    const stats = statOf(path.join(top, '.git'));
    if (!stats) continue;
    const sessionCheckoutOf = stats.isFile() ? sessionCheckoutFinder(top) : () => top;
    return {
      top,
      inMain(folder) {
        const relative = within(top, folder);
        if (relative === undefined) return undefined;
        const chosen = sessionCheckoutOf(relative);
        return chosen === top ? undefined : path.join(chosen, relative);
      },
    };
  }
  return undefined;
}

function sessionCheckoutFinder(top: string): (relative: string) => string {
  const repository = linkedCheckoutAt(top);
  if (!repository) return () => top;
  const main = mainCheckoutOf(repository);
  if (main) return () => main;
  const checkouts = checkoutsOf(repository).filter((other) => !isClientWorktree(other.top));
  return (relative) => chooseSessionCheckout(checkouts, relative)?.top ?? top;
}
