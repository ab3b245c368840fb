// What a line's git commands would take from the working tree, in the checkout or in a repository nested in it.

import path from 'node:path';
import { locateRecord } from '../changes/store/location.js';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { gitWorld } from '../protect/repository-facts.js';
import { readGitOptions } from '../shell/git/options.js';
import { readGit } from '../shell/git/read.js';
import { CLEAN } from '../shell/git/remove.js';
import type { GitCommand, GitWorld } from '../shell/git/types.js';
import { isKnown } from '../shell/unknown.js';
import { gitSync } from '../workspace/git.js';
import { physicalPath, within } from '../workspace/paths.js';

/** Absolute paths of files and folders. */
export function removedByGit(all: GitCommand[], root: string, checkout: string, env: Environment): string[] {
  const byFolder = new Map<string, GitCommand[]>();
  for (const command of all) {
    const folder = physicalPath(command.place.workTree ?? command.place.cwd);
    if ((within(checkout, folder) ?? within(root, folder)) !== undefined)
      byFolder.set(folder, [...(byFolder.get(folder) ?? []), command]);
  }
  return [...byFolder].flatMap(([folder, commands]) => {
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
  if (subcommand === 'clean') return cleaned(command, folder);
  const [verb = '', ...operands] = readGitOptions(args, '').operands;
  const isRemoval = subcommand === 'worktree' && verb === 'remove';
  const isNarrowing = subcommand === 'sparse-checkout' && ['set', 'init', 'reapply'].includes(verb);
  const repository = isRemoval || isNarrowing ? world.open(place)?.repository : undefined;
  if (!repository) return [];
  const given = operands.map((operand) => physicalPath(path.resolve(folder, operand)));
  if (isRemoval)
    return repository.worktrees().filter((top) => given.includes(top) || top.endsWith(`/${operands[0]}`));
  // Git removes the tracked folders that it leaves out, with the ignored files in them.
  return cleaned({ ...command, args: ['-dX'] }, repository.top).filter(
    (file) =>
      path.dirname(file) !== repository.top && given.every((kept) => within(kept, file) === undefined),
  );
}

/** Asks git itself, with a dry run. Paths that are known only at run time could be any. */
export function cleaned({ args }: GitCommand, folder: string): string[] {
  const options = readGitOptions(args, CLEAN.options);
  if (options.has('dry-run', 'help')) return [];
  // It takes a second `--force` to remove a nested repository.
  const forces = args.join(' ').match(/(?<=(?:^| )-[a-zA-Z]*)f|(?<=^| )--f/g) ?? [];
  const dryRun = [
    ...['-c', 'core.quotePath=false', 'clean', '--dry-run', ...forces.map(() => '--force')],
    ...['d', 'x', 'X'].flatMap((letter) => (options.has(letter) ? `-${letter}` : [])),
    ...options.values('exclude').flatMap((pattern) => (isKnown(pattern) ? `--exclude=${pattern}` : [])),
    ...['--', ...(options.operands.every(isKnown) ? options.operands : ['.'])],
  ];
  return [...(gitSync(folder, ...dryRun) ?? '').matchAll(/^Would remove (.+)$/gm)].map(([, name = '']) =>
    // A name with a control character is quoted as in C. If JSON cannot read that, its whole folder is kept.
    path.resolve(
      folder,
      name.startsWith('"')
        ? (ignoringErrors(() => String(JSON.parse(name))) ?? name.slice(1).replace(/[^/]*\\.*/, ''))
        : name,
    ),
  );
}
