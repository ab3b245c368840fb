import { isStaged, isTracked, isUncommitted, pathsOf, stage, type TrackedFile } from './checkout.js';
import { FILE_CHOICE_OPTIONS, isInteractive, type Run, type Subcommand } from './run.js';

export const ADD: Subcommand = {
  options: `A|all u|update n|dry-run N|intent-to-add i|interactive e|edit refresh renormalize ignore-removal chmod= ${FILE_CHOICE_OPTIONS}`,
  read(run) {
    const { options, checkout } = run;
    if (options.has('dry-run', 'intent-to-add', 'edit', 'refresh') || isInteractive(run)) return;
    if (options.operands.length === 0 && !options.has('all', 'update')) return;
    const chosen = run.select(options.operands);
    const keepsRemoved = options.has('ignore-removal') || options.flag('all') === false;
    const files = checkout.files.filter(
      (file) =>
        chosen.has(file.path) &&
        (file.work !== file.index || file.unmerged) &&
        (isTracked(file) || !options.has('update', 'renormalize')) &&
        (file.work !== undefined || !keepsRemoved),
    );
    reportSweep(run, files, 'git add', ['add']);
    for (const file of files) stage(file, file.work);
  },
};

/** With plain paths it stages those files. Its other uses set flags, or stage what the caller has put together. */
export const UPDATE_INDEX: Subcommand = {
  options:
    'add cacheinfo= chmod= assume-unchanged no-assume-unchanged skip-worktree no-skip-worktree force-remove',
  read({ options, checkout, select }) {
    const flags = ['assume-unchanged', 'no-assume-unchanged', 'skip-worktree', 'no-skip-worktree'];
    if (options.has('cacheinfo', 'force-remove', ...flags)) return;
    const named = select(options.operands);
    for (const file of checkout.files)
      if (named.names(file.path) && (isTracked(file) || options.has('add'))) stage(file, file.work);
  },
};

export const COMMIT: Subcommand = {
  options: `a|all i|include interactive dry-run short porcelain long amend allow-empty m|message= F|file= author= date=
    c|reedit-message= C|reuse-message= fixup= squash= trailer= t|template= cleanup= S|gpg-sign? u|untracked-files?
    ${FILE_CHOICE_OPTIONS}`,
  read(run) {
    const { options, checkout } = run;
    if (options.has('dry-run', 'short', 'porcelain', 'long') || isInteractive(run)) return;
    const hasPaths = options.operands.length > 0;
    if (hasPaths && options.has('all')) return;
    const chosen = run.select(options.operands);
    const taken = checkout.files.filter(
      (file) =>
        (hasPaths || options.has('all')) && chosen.has(file.path) && (isTracked(file) || isStaged(file)),
    );
    const action = hasPaths ? 'git commit' : 'git commit --all';
    reportSweep(run, taken.filter(isUncommitted), action, ['commit', '-m', '<message>']);
    for (const file of taken.filter(isTracked)) stage(file, file.work);

    const committed = (hasPaths && !options.has('include') ? taken : checkout.files).filter(isStaged);
    if (committed.length === 0 && !options.has('amend', 'allow-empty')) return;
    const versions = new Map(committed.map(({ path, index }) => [path, index]));
    run.report({ kind: 'commit', action: 'git commit', files: pathsOf(committed), versions });
    checkout.moveHead(checkout.unseenCommit());
    for (const file of committed) file.head = file.index;
  },
};

/** A file that the caller spelled out is taken on purpose, and is not swept up. */
function reportSweep(run: Run, files: TrackedFile[], action: string, limited: string[]): void {
  const typed = run.select(run.options.operands.filter((word) => !run.command.globbed.includes(word)));
  run.report({ kind: 'sweep', action, files: pathsOf(files).filter((path) => !typed.names(path)), limited });
}
