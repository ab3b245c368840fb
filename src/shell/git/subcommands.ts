import type { GitCommand } from './types.js';

/**
 * Git's own commands that leave uncommitted work alone, whatever their arguments. No alias can have such a
 * name. Any other word after `git` may be an alias.
 */
const HARMLESS_SUBCOMMANDS: readonly string[] = [
  ...['status', 'diff', 'log', 'show', 'blame', 'grep', 'shortlog', 'describe', 'reflog', 'range-diff'],
  ...['branch', 'tag', 'remote', 'fetch', 'push', 'config', 'notes', 'init', 'clone', 'help', 'version'],
  ...['rev-parse', 'rev-list', 'ls-files', 'ls-tree', 'ls-remote', 'cat-file', 'merge-base', 'merge-tree'],
  ...['diff-tree', 'diff-index', 'diff-files', 'for-each-ref', 'show-ref', 'symbolic-ref', 'name-rev'],
  ...['check-ignore', 'check-attr', 'cherry', 'count-objects', 'fsck', 'gc', 'hash-object', 'format-patch'],
];

/** The commands that `read.ts` has a reader for, and that can put uncommitted work at stake. */
const JUDGED_SUBCOMMANDS = [
  ...['checkout', 'switch', 'restore', 'reset', 'read-tree', 'checkout-index', 'stash', 'clean', 'rm'],
  ...['worktree', 'apply', 'add', 'stage', 'commit', 'rebase', 'merge', 'pull', 'cherry-pick', 'revert'],
  ...['am', 'bisect', 'update-index'],
] as const;

export function isJudged(subcommand: string): boolean {
  return (JUDGED_SUBCOMMANDS as readonly string[]).includes(subcommand);
}

export function mayBeAlias(subcommand: string): boolean {
  return subcommand !== 'mv' && !isJudged(subcommand) && !HARMLESS_SUBCOMMANDS.includes(subcommand);
}

/** `git branch`, with the force that it needs to take commits off one. */
export function movesBranch({ subcommand, args }: GitCommand): boolean {
  return subcommand === 'branch' && args.some((word) => /^-[a-zA-Z]*[Df]|^--forc/.test(word));
}

/** False where the words alone show that the command discards and hides nothing, so that git need not be asked. */
export function mayDiscard({ subcommand, args }: GitCommand): boolean {
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  const isForced = has(/^-[a-zA-Z]*f|^--f|^--di/);
  switch (subcommand) {
    case 'checkout':
      return isForced || !has(/^-[bB]$/);
    case 'switch':
    case 'rm':
    case 'worktree':
      return isForced;
    case 'reset':
      return has(/^--(h|me)/);
    case 'restore':
      return !has(/^(--staged|-S)$/) || has(/^-[a-zA-Z]*W|^--w|^--no-/);
    case 'stash':
      return !['list', 'show', 'pop', 'apply'].includes(args[0] ?? '');
    case 'apply':
      return has(/^-[a-zA-Z3]*R|^--rev/);
    default:
      return (
        ['clean', 'read-tree', 'checkout-index'].includes(subcommand) ||
        (isJudged(subcommand) && has(/^--(ab|sk)/))
      );
  }
}
