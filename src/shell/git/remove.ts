import path from 'node:path';
import { isKnown } from '../unknown.js';
import { discard, isStaged, isTracked, isUncommitted, isUntracked, pathsOf, stage } from './checkout.js';
import { isTrue } from './options.js';
import { isIgnoredBy } from './pathspec.js';
import { isInteractive, possiblyChosen, type Run, type Subcommand } from './run.js';
import type { FileStatus } from './types.js';

export const CLEAN: Subcommand = {
  options: 'n|dry-run f|force i|interactive d x X e|exclude=',
  read(run) {
    const { options, checkout, prefix } = run;
    // -X removes only ignored files, which are not anyone's recorded work.
    if (options.has('dry-run', 'X') || isInteractive(run)) return;
    if (!options.has('force') && isTrue(run.config('clean.requireforce') ?? 'true')) return;
    const chosen = run.select(options.operands, prefix);
    const entersFolders = options.has('d') || options.operands.length > 0;
    const entered = entersFolders ? undefined : foldersOf(checkout.indexed()).add('');
    const files = checkout.files.filter(
      (file) =>
        isUntracked(file) &&
        chosen.has(file.path) &&
        !isIgnoredBy(options.values('exclude'), file.path) &&
        (entered?.has(file.path.slice(0, file.path.lastIndexOf('/') + 1)) ?? true),
    );
    run.report({ ...discard(files, () => undefined), action: 'git clean', limited: ['clean', '-f'] });
    reportUnnamed(run, checkout.files.filter(isUntracked), 'git clean');
  },
};

function reportUnnamed(run: Run, candidates: FileStatus[], action: string): void {
  const possible = possiblyChosen(run, run.options.operands);
  const files = pathsOf(candidates.filter((file) => isUncommitted(file) && possible(file.path)));
  run.report({ kind: 'discard', action, files, unnamed: true });
}

/** Every folder above these files, each ending in a slash. */
function foldersOf(files: string[]): Set<string> {
  const folders = new Set<string>();
  for (const file of files) {
    for (let end = file.indexOf('/'); end >= 0; end = file.indexOf('/', end + 1))
      folders.add(file.slice(0, end + 1));
  }
  return folders;
}

export const RM: Subcommand = {
  options: 'n|dry-run f|force r cached ignore-unmatch pathspec-from-file=',
  read(run) {
    const { options, checkout } = run;
    if (options.has('dry-run') || isInteractive(run) || options.operands.length === 0) return;
    const chosen = run.select(options.operands, run.prefix);
    if (!options.has('ignore-unmatch') && !chosen.allMatch(() => checkout.indexed())) return;
    const files = checkout.files.filter((file) => isTracked(file) && chosen.has(file.path));
    if (!options.has('cached')) {
      const hasChanges = files.some(
        (file) => file.work !== undefined && !file.unmerged && (isStaged(file) || file.work !== file.index),
      );
      if (hasChanges && !options.has('force')) return;
      run.report({ ...discard(files, () => undefined), action: 'git rm', limited: ['rm', '-f'] });
      if (options.has('force')) reportUnnamed(run, checkout.files.filter(isTracked), 'git rm');
    }
    for (const file of files) stage(file, undefined);
  },
};

/** Without `--force`, git removes only a worktree that has no uncommitted work. */
export const WORKTREE: Subcommand = {
  options: 'f|force b= B= reason=',
  read({ options, checkout, command, world, report }) {
    const [verb, name] = options.operands;
    checkout.refsMayAppear ||= verb === 'add';
    if (verb !== 'remove' || !options.has('force') || !name || !isKnown(name)) return;
    const all = checkout.repository.worktrees();
    const [bySuffix, another] = all.filter((folder) => folder.endsWith(`/${name}`));
    const folder = bySuffix && !another ? bySuffix : path.resolve(command.place.cwd, name);
    const opened = world.open({ cwd: folder });
    if (opened?.prefix !== '' || !all.includes(opened.repository.top)) return;
    const { repository } = opened;
    const files = pathsOf(repository.status());
    report({ kind: 'discard', action: 'git worktree remove --force', top: repository.top, files });
  },
};
