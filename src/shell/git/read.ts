import path from 'node:path';
import { APPLY, DIFF } from './apply.js';
import { Checkout } from './checkout.js';
import { ADD, COMMIT } from './commit.js';
import { BISECT, MERGE, PULL, REBASE, sequence } from './merge.js';
import { readGitOptions } from './options.js';
import { select } from './pathspec.js';
import { CLEAN, RM, WORKTREE } from './remove.js';
import { CHECKOUT_INDEX, READ_TREE, RESET } from './reset.js';
import { CHECKOUT, RESTORE, SWITCH } from './restore.js';
import type { Run, Subcommand } from './run.js';
import { STASH } from './stash.js';
import { isJudged } from './subcommands.js';
import type { GitCommand, GitEffect, GitWorld } from './types.js';

const FETCH: Subcommand = {
  options: '',
  read({ checkout }) {
    checkout.refsMayAppear = true;
  },
};
const NAME_COMMIT: Subcommand = {
  options: 'f|force d|delete D l|list m|move? M c|copy C message=',
  read: nameCommit,
};

const READERS = new Map<string, Subcommand>(
  Object.entries({
    checkout: CHECKOUT,
    switch: SWITCH,
    restore: RESTORE,
    reset: RESET,
    'read-tree': READ_TREE,
    'checkout-index': CHECKOUT_INDEX,
    stash: STASH,
    clean: CLEAN,
    rm: RM,
    worktree: WORKTREE,
    apply: APPLY,
    add: ADD,
    stage: ADD,
    commit: COMMIT,
    rebase: REBASE,
    merge: MERGE,
    pull: PULL,
    'cherry-pick': sequence('cherry-pick'),
    revert: sequence('revert'),
    am: sequence('am'),
    bisect: BISECT,
    // These put nothing at stake, but bear on the commands after them.
    diff: DIFF,
    fetch: FETCH,
    remote: FETCH,
    branch: NAME_COMMIT,
    tag: NAME_COMMIT,
  }),
);

/** What the git commands of one line would do to uncommitted work, in order. */
export function readGit(commands: GitCommand[], world: GitWorld): GitEffect[] {
  if (!commands.some(({ subcommand }) => isJudged(subcommand))) return [];
  const effects: GitEffect[] = [];
  const checkouts = new Map<string, Checkout>();
  const initialised: string[] = [];
  for (const command of commands) {
    const { subcommand, args, place, magic } = command;
    if (subcommand === 'init') {
      const [folder = '.'] = readGitOptions(args, 'b|initial-branch= template=').operands;
      initialised.push(path.resolve(place.cwd, folder));
    }
    const reader = READERS.get(subcommand);
    const opened = reader && world.open(place);
    if (!reader || !opened) continue;
    const { repository, prefix } = opened;
    const { top } = repository;
    const isInNewRepository = initialised.some(
      (folder) => folder.startsWith(`${top}/`) && `${place.cwd}/`.startsWith(`${folder}/`),
    );
    const options = readGitOptions(args, reader.options);
    if (isInNewRepository || options.has('help')) continue;
    const checkout = checkouts.get(top) ?? new Checkout(repository);
    checkouts.set(top, checkout);
    reader.read({
      command,
      options,
      checkout,
      world,
      prefix,
      select: (pathspecs, fallback) => select(pathspecs, { top, prefix, magic }, fallback),
      config: (key) => command.config[key] ?? repository.config(key),
      report(effect) {
        if (effect.files.length + (effect.rewritten?.length ?? 0) > 0) effects.push({ top, ...effect });
      },
    });
  }
  return effects;
}

/** `git branch` and `git tag`, where they give a commit a name that a later command may use. */
function nameCommit({ options, checkout }: Run): void {
  const [name, start = 'HEAD'] = options.operands;
  if (name === undefined || options.has('delete', 'D', 'list')) return;
  const commit = options.has('move', 'M', 'copy', 'C', 'message') ? undefined : checkout.expect(start);
  if (!commit) checkout.refsMayAppear = true;
  else if (options.has('force') || !checkout.find(name)) checkout.refs.set(name, commit);
}
