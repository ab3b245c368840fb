import { discard, isTracked, stage, type TrackedFile, type VersionOf } from './checkout.js';
import {
  checkOutKeepingChanges,
  dropCommits,
  FILE_CHOICE_OPTIONS,
  isInteractive,
  type Run,
  type Subcommand,
} from './run.js';

const RESTORE_CHOSEN = ['restore', '--staged', '--worktree'];

export const RESET: Subcommand = {
  options: `soft mixed hard merge keep ${FILE_CHOICE_OPTIONS}`,
  read(run) {
    const { options, checkout } = run;
    if (isInteractive(run)) return;
    const mode = options.last('soft', 'mixed', 'hard', 'merge', 'keep') ?? 'mixed';
    const [first, ...rest] = options.operands;
    const hasRevision =
      first !== undefined &&
      (options.separator === undefined ? mode !== 'mixed' || checkout.find(first) : options.separator > 0);
    const pathspecs = hasRevision ? rest : options.operands;
    const commit = hasRevision ? checkout.expect(first) : checkout.head;
    if ((hasRevision && !commit) || (pathspecs.length > 0 && mode !== 'mixed')) return;

    if (pathspecs.length === 0 && commit !== checkout.head) dropCommits(run, 'git reset', undefined, commit);
    if (mode === 'hard') resetHard(run, commit, 'git reset --hard');
    if (mode === 'merge' && !resetMerge(run, commit, 'git reset --merge')) return;
    if (mode === 'keep' && commit) checkOutKeepingChanges(checkout, commit);
    if (mode === 'mixed' || mode === 'keep') {
      const [versionOf, chosen] = [checkout.versionsIn(commit), run.select(pathspecs)];
      for (const file of checkout.files) if (chosen.has(file.path)) stage(file, versionOf(file));
    }
    if (commit && pathspecs.length === 0) checkout.moveHead(commit);
  },
};

/** Makes the index and the working tree match a commit. An untracked file is lost only if it is in the way. */
export function resetHard(run: Run, commit: string | undefined, action: string): void {
  const versionOf = run.checkout.versionsIn(commit);
  const files = run.checkout.files.filter((file) => isTracked(file) || versionOf(file) !== undefined);
  resetFiles(run, files, versionOf, action);
}

/** Discards what is staged and keeps what is not. Git gives up, and this returns false, if a file has both. */
export function resetMerge(run: Run, commit: string | undefined, action: string): boolean {
  const versionOf = run.checkout.versionsIn(commit);
  const files = run.checkout.files.filter((file) => file.unmerged || file.index !== versionOf(file));
  if (files.some(({ unmerged, work, index }) => !unmerged && work !== undefined && work !== index))
    return false;
  resetFiles(run, files, versionOf, action);
  return true;
}

function resetFiles(run: Run, files: TrackedFile[], versionOf: VersionOf, action: string): void {
  run.report({ ...discard(files, versionOf), action, limited: RESTORE_CHOSEN });
  for (const file of files) stage(file, versionOf(file));
}

export const READ_TREE: Subcommand = {
  options: 'u m reset empty n|dry-run prefix= index-output= exclude-per-directory=',
  read(run) {
    const { options, checkout } = run;
    const commit = checkout.expect(options.operands.at(-1) ?? '');
    if (!commit || options.has('dry-run', 'prefix', 'index-output')) return;
    if (options.has('u') && options.has('reset')) resetHard(run, commit, 'git read-tree --reset -u');
    else if (options.operands.length > 1) return;
    else if (options.has('u')) resetMerge(run, commit, 'git read-tree -m -u');
    else {
      const versionOf = checkout.versionsIn(commit);
      for (const file of checkout.files) stage(file, versionOf(file));
    }
  },
};

export const CHECKOUT_INDEX: Subcommand = {
  options: 'a|all f|force temp stdin prefix= stage=',
  read(run) {
    const { options, checkout } = run;
    if (options.has('temp', 'prefix', 'stdin')) return;
    const chosen = run.select(options.operands, run.prefix);
    const files = checkout.files.filter(
      (file) =>
        file.index !== undefined &&
        (options.has('force') || file.work === undefined) &&
        (options.has('all') ? chosen.has(file.path) : chosen.names(file.path)),
    );
    run.report({
      ...discard(files, ({ index }) => index),
      action: 'git checkout-index',
      limited: ['restore'],
    });
  },
};
