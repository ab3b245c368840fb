import path from 'node:path';
import { isKnown, UNKNOWN } from '../unknown.js';
import { APPLY, DIFF } from './apply.js';
import { Checkout } from './checkout.js';
import { ADD, COMMIT, UPDATE_INDEX } from './commit.js';
import { BISECT, MERGE, PULL, REBASE, sequence } from './merge.js';
import { readGitOptions } from './options.js';
import { select } from './pathspec.js';
import { CLEAN, RM, WORKTREE } from './remove.js';
import { CHECKOUT_INDEX, READ_TREE, RESET } from './reset.js';
import { CHECKOUT, RESTORE, SWITCH } from './restore.js';
import { dropCommits, type Subcommand } from './run.js';
import { STASH } from './stash.js';
import { isJudged, movesBranch } from './subcommands.js';
import type { GitCommand, GitEffect, GitWorld } from './types.js';

const FETCH: Subcommand = {
  options: '',
  read({ checkout }) {
    checkout.refsMayAppear = true;
  },
};

/** `git branch` and `git tag`, where they give a commit a name that a later command may use. */
const NAME_COMMIT: Subcommand = {
  options: 'f|force d|delete D l|list m|move? M c|copy C message=',
  read(run) {
    const { options, checkout, command } = run;
    const [name, start = 'HEAD'] = options.operands;
    if (name !== undefined && movesBranch(command) && !options.has('move', 'M', 'copy', 'C')) {
      if (!options.has('delete', 'D')) dropCommits(run, 'git branch --force', [name], checkout.expect(start));
      else dropCommits(run, 'git branch -D', options.operands);
    }
    if (name === undefined || options.has('delete', 'D', 'list')) return;
    const commit = options.has('move', 'M', 'copy', 'C', 'message') ? undefined : checkout.expect(start);
    if (!commit) checkout.refsMayAppear = true;
    else if (options.has('force') || !checkout.find(name)) checkout.refs.set(name, commit);
  },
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
    'update-index': UPDATE_INDEX,
    commit: COMMIT,
    rebase: REBASE,
    merge: MERGE,
    pull: PULL,
    'cherry-pick': sequence('cherry-pick'),
    revert: sequence('revert'),
    am: sequence('am'),
    bisect: BISECT,
    branch: NAME_COMMIT,
    // These put nothing at stake, but bear on the commands after them.
    diff: DIFF,
    fetch: FETCH,
    remote: FETCH,
    tag: NAME_COMMIT,
  }),
);

/** What the git commands of one line would do to uncommitted work, in order. */
export function readGit(commands: GitCommand[], world: GitWorld): GitEffect[] {
  if (!commands.some((command) => isJudged(command.subcommand) || movesBranch(command))) return [];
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
    const options = readGitOptions(withListedPathspecs(command, world), reader.options);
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
      report(given) {
        const effect = { top, ...given };
        const movesHead = effect.kind === 'switch' || effect.kind === 'uncommit';
        if (movesHead || effect.files.length + (effect.rewritten?.length ?? 0) > 0) effects.push(effect);
        return effect;
      },
    });
  }
  return effects;
}

/** The arguments, with the pathspecs of `--pathspec-from-file` spelled out. */
function withListedPathspecs({ args, input, place }: GitCommand, world: GitWorld): string[] {
  const options = readGitOptions(args, 'pathspec-from-file= pathspec-file-nul');
  const name = options.value('pathspec-from-file');
  if (name === undefined) return args;
  const text =
    input ?? (isKnown(name) ? world.readText(path.resolve(place.cwd, name)) : undefined) ?? UNKNOWN;
  const pathspecs = text.split(options.has('pathspec-file-nul') ? '\0' : /\r?\n/).filter(Boolean);
  // A quoted line has escapes as in C, and is left to be any file.
  const words = pathspecs.map((word) => (word.startsWith('"') ? UNKNOWN : word));
  return [...args, ...(options.separator === undefined ? ['--'] : []), ...words];
}
