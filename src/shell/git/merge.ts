// Commands that merge or apply commits. Git protects uncommitted work from them, except in the cases handled here.
import { hasUnstaged, isStaged } from './checkout.js';
import { isTrue } from './options.js';
import { resetHard, resetMerge } from './reset.js';
import { type Subcommand, switchTo } from './run.js';
import { autostash } from './stash.js';
import type { Operation } from './types.js';

const STEPS = 'abort skip continue quit';
const STRATEGY = 's|strategy= X|strategy-option= S|gpg-sign?';

/** `cherry-pick`, `revert` and `am`. */
export function sequence(operation: Operation): Subcommand {
  return {
    options: `${STEPS} ${STRATEGY} m|mainline?`,
    read(run) {
      const step = run.options.last('abort', 'skip');
      if (step && run.checkout.repository.isInProgress(operation))
        resetMerge(run, run.checkout.head, `git ${operation} --${step}`);
    },
  };
}

export const REBASE: Subcommand = {
  options: `${STEPS} ${STRATEGY} autostash autosquash edit-todo show-current-patch root onto= x|exec= C= r|rebase-merges?`,
  read(run) {
    const { options, checkout } = run;
    const step = options.last('abort', 'skip');
    if (step && checkout.repository.isInProgress('rebase'))
      resetHard(run, checkout.head, `git rebase --${step}`);
    if (step || options.has('continue', 'quit', 'edit-todo', 'show-current-patch')) return;
    const isDirty = checkout.files.some((file) => isStaged(file) || hasUnstaged(file));
    if (options.flag('autostash') ?? isTrue(run.config('rebase.autostash')))
      autostash(run, 'git rebase --autostash');
    else if (isDirty) return;
    const branch = options.operands[options.has('root') ? 0 : 1];
    const commit = branch === undefined ? undefined : checkout.expect(branch);
    if (commit) switchTo(run, commit, 'git rebase');
  },
};

export const MERGE: Subcommand = {
  options: `${STEPS} ${STRATEGY} autostash m|message= F|file=`,
  read(run) {
    const { options, checkout } = run;
    if (options.has('abort') && checkout.repository.isInProgress('merge'))
      resetMerge(run, checkout.head, 'git merge --abort');
    if (options.has('abort', 'continue', 'quit')) return;
    if (options.flag('autostash') ?? isTrue(run.config('merge.autostash')))
      autostash(run, 'git merge --autostash');
  },
};

export const PULL: Subcommand = {
  options: `${STRATEGY} autostash r|rebase? dry-run`,
  read(run) {
    const { options, checkout } = run;
    checkout.refsMayAppear = true;
    if (options.has('dry-run')) return;
    const rebases = isTrue(
      options.value('rebase') ?? options.flag('rebase')?.toString() ?? run.config('pull.rebase'),
    );
    const setting =
      run.config('pull.autostash') ?? run.config(rebases ? 'rebase.autostash' : 'merge.autostash');
    if (options.flag('autostash') ?? isTrue(setting)) autostash(run, 'git pull --autostash');
  },
};

export const BISECT: Subcommand = {
  options: 'no-checkout',
  read(run) {
    const { options, checkout } = run;
    const [verb = '', ...operands] = options.operands;
    const moves =
      verb === 'start'
        ? operands.length > 1 && !options.has('no-checkout')
        : /^(good|bad|old|new|skip|next|run|reset)$/.test(verb) && checkout.repository.isInProgress('bisect');
    if (moves) switchTo(run, checkout.unseenCommit(), 'git bisect');
  },
};
