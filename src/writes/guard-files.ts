// Which of the guard's own files a line's git commands would remove, so that the table for writes can judge them.
import path from 'node:path';
import type { FileChange } from '../hosts/hook-event.js';
import { ignoringErrors } from '../lib/errors.js';
import { readGitOptions } from '../shell/git/options.js';
import { isIgnoredBy } from '../shell/git/pathspec.js';
import { STASH } from '../shell/git/stash.js';
import { mayDiscard } from '../shell/git/subcommands.js';
import type { GitCommand } from '../shell/git/types.js';
import { isKnown } from '../shell/unknown.js';
import { readText } from '../workspace/files.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { gitSync, namesIn } from '../workspace/git.js';
import { BACKUPS_DIR, GUARD_DIR, SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { removedByClean } from './git-clean.js';
import { holdsOurMark, keepsHookEntries } from './rules/contents.js';

/** Every client keeps its settings under a dot-folder. */
function mayBeOurs(name: string): boolean {
  const [first = ''] = name.split('/');
  return first === '' || first.startsWith('.') || [SESSIONS_DIR, BACKUPS_DIR.split('/')[0]].includes(first);
}

export function guardFilesRemoved({ checkout }: Workspace, commands: GitCommand[]): FileChange[] {
  const top = checkoutOf(checkout)?.top;
  return commands.flatMap((command, index) => {
    const folder = physicalPath(command.place.workTree ?? command.place.cwd);
    if (!top || checkoutOf(folder)?.top !== top) return [];
    const isPutBack = commands
      .slice(index + 1)
      .some(({ subcommand, args }) => subcommand === 'stash' && /^(pop|apply)$/.test(args[0] ?? ''));
    const removed = [
      ...(command.subcommand === 'clean' ? removedByClean(command, folder) : leftOut(command, top, checkout)),
      ...(command.subcommand === 'stash' && isPutBack ? [] : uncommittedWiring(command, folder, checkout)),
    ];
    return removed
      .filter(
        (file) => within(file, checkout) !== undefined || mayBeOurs(within(checkout, file) ?? 'outside'),
      )
      .map((file): FileChange => ({ action: 'remove', path: file, byGit: true }));
  });
}

/** The wiring that a command would take away because it is not committed. A session may be stashed or reset. */
function uncommittedWiring(command: GitCommand, folder: string, checkout: string): string[] {
  const reverted = revertedPaths(command);
  if (!reverted) return [];
  const { pathspecs, untrackedToo } = reverted;
  const changed = gitSync(folder, 'diff-index', '--name-only', '-z', 'HEAD', '--', ...pathspecs);
  const top = checkoutOf(checkout)?.top ?? checkout;
  const isWiring = (file: string): boolean => {
    const name = within(checkout, file) ?? '';
    return name.startsWith(`${GUARD_DIR}/`) ? name.startsWith(`${GUARD_DIR}/hooks`) : name.startsWith('.');
  };
  const tracked = namesIn(changed).flatMap((name) => {
    const file = path.join(top, name);
    const text = (isWiring(file) && ignoringErrors(() => readText(file))) || '';
    if (!holdsOurMark(text)) return [];
    const committed = gitSync(top, 'cat-file', 'blob', `HEAD:${name}`);
    return committed === undefined || (name.endsWith('.json') && !keepsHookEntries(text, committed))
      ? file
      : [];
  });
  const untracked = untrackedToo
    ? removedByClean({ ...command, args: ['-d', '--', ...pathspecs] }, folder)
    : [];
  return [...tracked, ...untracked.filter(isWiring)];
}

/** Which paths a command puts back as committed, if it does that. No pathspec means all of them. */
function revertedPaths(command: GitCommand): { pathspecs: string[]; untrackedToo?: boolean } | undefined {
  const { subcommand, args } = command;
  const options = readGitOptions(
    args,
    subcommand === 'stash' ? STASH.options : 'hard f|force p|patch s|source= b= B=',
  );
  const { operands } = options;
  if (options.has('help', 'patch') || !operands.every(isKnown)) return undefined;
  if (subcommand === 'reset') return options.has('hard') ? { pathspecs: [] } : undefined;
  if (
    (subcommand === 'checkout' || subcommand === 'switch') &&
    options.has('force') &&
    options.separator === undefined
  )
    return { pathspecs: [] };
  if (subcommand === 'checkout' || subcommand === 'restore') {
    // A branch's name matches no file.
    const isReverting = mayDiscard(command) && operands.length > 0;
    return isReverting ? { pathspecs: operands } : undefined;
  }
  const [verb = 'push', ...rest] = args[0]?.startsWith('-') ? ['push', ...operands] : operands;
  if (subcommand !== 'stash' || (verb !== 'push' && verb !== 'save') || options.has('staged'))
    return undefined;
  return { pathspecs: verb === 'push' ? rest : [], untrackedToo: options.has('include-untracked') };
}

/** The tracked files that `git sparse-checkout` would take out of the working tree, among those that may be ours. */
function leftOut({ subcommand, args, place }: GitCommand, top: string, checkout: string): string[] {
  const options = readGitOptions(args, 'cone stdin');
  const [verb, ...given] = options.operands;
  if (subcommand !== 'sparse-checkout' || (verb !== 'set' && verb !== 'init') || options.has('help'))
    return [];
  const folders = given.map((name) => within(top, path.resolve(physicalPath(place.cwd), name)) ?? '');
  // A cone also holds the files that lie directly in the folders above it.
  const isInCone = (name: string): boolean =>
    !name.includes('/') ||
    folders.some(
      (folder) => name.startsWith(`${folder}/`) || folder.startsWith(`${path.posix.dirname(name)}/`),
    );
  const stays = options.flag('cone') === false ? (name: string) => isIgnoredBy(given, name) : isInCone;
  return namesIn(gitSync(checkout, 'ls-files', '-z', '--full-name', '--', '.*', SESSIONS_DIR) ?? '')
    .filter((name) => !stays(name))
    .map((name) => path.join(top, name));
}
