// What a line's git commands would take from the working tree, in the checkout or in a repository nested in it.

import path from 'node:path';
import { locateRecord } from '../changes/store/location.js';
import type { Environment } from '../lib/environment.js';
import { groupBy } from '../lib/lists.js';
import { readGitOptions } from '../shell/git/options.js';
import { readGit } from '../shell/git/read.js';
import type { GitCommand, GitWorld } from '../shell/git/types.js';
import { physicalPath, within } from '../workspace/paths.js';
import { removedByClean } from '../writes/git-clean.js';
import { gitWorld } from './repository-facts.js';

/** Absolute paths of files and folders. */
export function removedByGit(all: GitCommand[], root: string, checkout: string, env: Environment): string[] {
  const byFolder = groupBy(all, ({ place }) => physicalPath(place.workTree ?? place.cwd));
  return [...byFolder].flatMap(([folder, commands]) => {
    if ((within(checkout, folder) ?? within(root, folder)) === undefined) return [];
    const world = gitWorld(locateRecord({ root: folder, checkout: folder }, env));
    const others = commands.filter(({ subcommand }) => subcommand !== 'clean');
    const discarded = readGit(others, world).flatMap(({ kind, top, files }) =>
      kind === 'discard' ? files.map((file) => path.join(top, file)) : [],
    );
    return [...discarded, ...commands.flatMap((command) => removedUnasked(command, folder, world))];
  });
}

/** The commands that also delete ignored files, which `readGit` does not look at. */
function removedUnasked(command: GitCommand, folder: string, world: GitWorld): string[] {
  const { subcommand, args, place } = command;
  if (subcommand === 'clean') return removedByClean(command, folder);
  const [verb = '', ...operands] = readGitOptions(args, '').operands;
  const isRemoval = subcommand === 'worktree' && verb === 'remove';
  const isNarrowing = subcommand === 'sparse-checkout' && ['set', 'init', 'reapply'].includes(verb);
  const repository = isRemoval || isNarrowing ? world.open(place)?.repository : undefined;
  if (!repository) return [];
  const given = operands.map((operand) => physicalPath(path.resolve(folder, operand)));
  if (isRemoval)
    return repository.worktrees().filter((top) => given.includes(top) || top.endsWith(`/${operands[0]}`));
  // Git removes the tracked folders that it leaves out, with the ignored files in them.
  return removedByClean({ ...command, args: ['-dX'] }, repository.top).filter(
    (file) =>
      path.dirname(file) !== repository.top && given.every((kept) => within(kept, file) === undefined),
  );
}
