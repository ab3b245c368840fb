// What a `git clean` would remove.
import path from 'node:path';
import { ignoringErrors } from '../lib/errors.js';
import { readGitOptions } from '../shell/git/options.js';
import { CLEAN } from '../shell/git/remove.js';
import type { GitCommand } from '../shell/git/types.js';
import { isKnown } from '../shell/unknown.js';
import { gitSync } from '../workspace/git.js';

/** Asks git itself, with a dry run. Paths that are known only at run time could be any. */
export function removedByClean({ args }: GitCommand, folder: string): string[] {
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
