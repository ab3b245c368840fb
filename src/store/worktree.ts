import path from 'node:path';
import { readText, statOf } from './files.js';
import { physicalPath, upward, within } from './paths.js';

export interface Checkout {
  top: string;
  /** The same folder in the main checkout. Undefined unless this is a linked worktree that holds `folder`. */
  inMain(folder: string): string | undefined;
}

/** Reads git's own files, because starting git would cost more than the rest of a hook. */
export function checkoutOf(start: string): Checkout | undefined {
  for (const top of upward(start)) {
    const stats = statOf(path.join(top, '.git'));
    if (!stats) continue;
    const main = stats.isFile() ? mainCheckoutOf(top) : undefined;
    return {
      top,
      inMain(folder) {
        const relative = within(top, folder);
        return main === undefined || relative === undefined ? undefined : path.join(main, relative);
      },
    };
  }
  return undefined;
}

function mainCheckoutOf(top: string): string | undefined {
  const named = /^gitdir: (.+)$/m.exec(readText(path.join(top, '.git')) ?? '')?.[1];
  if (!named) return undefined;
  const gitDir = path.resolve(top, named.trim());
  // A submodule has no `commondir`, and a bare repository has no main checkout.
  const common = readText(path.join(gitDir, 'commondir'))?.trim();
  const repository = common && physicalPath(path.resolve(gitDir, common));
  return repository && path.basename(repository) === '.git' ? path.dirname(repository) : undefined;
}

/** Claude Code makes these for a subagent, and deletes them when it ends. */
export function isSubagentWorktree(top: string): boolean {
  return /[\\/]\.claude[\\/]worktrees[\\/]agent-[^\\/]+$/.test(top);
}

/** Claude Code keeps an agent's file tools inside a worktree that it made. */
export function isClientWorktree(checkout: string): boolean {
  return /[\\/]\.claude[\\/]worktrees[\\/]/.test(checkout);
}
