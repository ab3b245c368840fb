// Which of the guard's own files a line's git commands would remove, so that the table for writes can judge them.
import path from 'node:path';
import type { FileChange } from '../hosts/hook-event.js';
import { readGitOptions } from '../shell/git/options.js';
import { isIgnoredBy } from '../shell/git/pathspec.js';
import { STASH } from '../shell/git/stash.js';
import type { GitCommand } from '../shell/git/types.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { gitSync, namesIn } from '../workspace/git.js';
import { BACKUPS_DIR, GUARD_DIR, SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { cleaned } from './git-clean.js';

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
    const removed =
      command.subcommand === 'clean'
        ? cleaned(command, folder)
        : [
            ...leftOut(command, top, checkout),
            ...stashedWiring(command, commands.slice(index + 1), folder, checkout),
          ];
    return removed
      .filter(
        (file) => within(file, checkout) !== undefined || mayBeOurs(within(checkout, file) ?? 'outside'),
      )
      .map((file): FileChange => ({ action: 'remove', path: file, byGit: true }));
  });
}

/** What `git stash -u` would take of the untracked wiring, unless the line brings it back. A session may be stashed. */
function stashedWiring(command: GitCommand, later: GitCommand[], folder: string, checkout: string): string[] {
  if (command.subcommand !== 'stash') return [];
  const options = readGitOptions(command.args, STASH.options);
  const [verb, ...pathspecs] = command.args[0]?.startsWith('-')
    ? ['push', ...options.operands]
    : options.operands;
  const isPutBack = later.some(
    ({ subcommand, args }) => subcommand === 'stash' && /^(pop|apply)$/.test(args[0] ?? ''),
  );
  if (!options.has('include-untracked') || (verb !== 'push' && verb !== 'save') || isPutBack) return [];
  return cleaned({ ...command, args: ['-d', '--', ...(verb === 'push' ? pathspecs : [])] }, folder).filter(
    (file) => {
      const name = within(checkout, file) ?? '';
      return name.startsWith(`${GUARD_DIR}/`) ? name.startsWith(`${GUARD_DIR}/hooks`) : name.startsWith('.');
    },
  );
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
