import type { Options } from '../options.js';
import { FRESH, fillUnknown, isKnown, MAYBE } from '../unknown.js';
import { type Checkout, isStaged, isUncommitted, pathsOf } from './checkout.js';
import type { Selection } from './pathspec.js';
import type { GitCommand, GitEffect, GitWorld } from './types.js';

/** One git command, as its reader sees it. */
export interface Run {
  command: GitCommand;
  options: Options;
  checkout: Checkout;
  world: GitWorld;
  /** The folder of the checkout where it runs: empty, or ending in a slash. */
  prefix: string;
  /** With no pathspec, or only exclusions, it chooses all under `fallback`: by default the whole checkout. */
  select(pathspecs: string[], fallback?: string): Selection;
  /** A setting by its key in lower case, from `-c` or the repository. */
  config(key: string): string | undefined;
  /** Returns the effect, which a later command of the line may amend. */
  report(effect: Omit<GitEffect, 'top'> & { top?: string }): GitEffect;
}

export interface Subcommand {
  /** The options that matter, and all that take a value, in the form that `readGitOptions` takes. */
  options: string;
  /** Reports what the command would do, and does it to the simulated checkout. */
  read(run: Run): void;
}

/** Other ways to choose files. The list from `--pathspec-from-file` has been added to the operands by now. */
export const FILE_CHOICE_OPTIONS = 'p|patch pathspec-from-file=';

export function isInteractive({ options }: Run): boolean {
  return options.has('patch', 'interactive');
}

/** The files that pathspecs known only at run time could stand for, as in `git checkout -- $(git diff --name-only)`. */
export function possiblyChosen(run: Run, pathspecs: string[]): (file: string) => boolean {
  // Without `--`, the first operand of `checkout` may be the commit.
  const { operands, separator } = run.options;
  const paths =
    run.command.subcommand === 'checkout' && separator === undefined ? operands.slice(1) : pathspecs;
  const open = paths.filter((word) => !isKnown(word) && !word.includes(FRESH) && !word.startsWith(':'));
  if (open.length === 0) return () => false;
  const patterns = open.map((word) => fillUnknown(word.replaceAll(MAYBE, ''), '*'));
  return run.select([...patterns, ...pathspecs.filter((word) => /^:(?:[!^]|\(exclude\))/.test(word))]).has;
}

/** Checks out a commit. Uncommitted changes come along, so whoever is making them ends up on that commit too. */
export function switchTo({ checkout, report }: Run, commit: string, action: string): void {
  if (commit === checkout.head) return;
  report({ kind: 'switch', action, files: pathsOf(checkout.files.filter(isUncommitted)) });
  checkOutKeepingChanges(checkout, commit);
}

/** Reports that branches are deleted, or moved `to` a commit. With no names, it is the one that is checked out. */
export function dropCommits({ checkout, report }: Run, action: string, names?: string[], to?: string): void {
  const { repository } = checkout;
  const branches = names?.filter(isKnown) ?? [repository.branch() ?? []].flat();
  const tips = names ? branches.map((name) => repository.resolve(`refs/heads/${name}`)) : [checkout.head];
  for (const tip of tips) {
    // A commit that the line itself makes or fetches cannot be looked up yet.
    const range = tip && isCommitId(tip) && { tip, to: to && isCommitId(to) ? to : undefined, branches };
    const isHeld = [...checkout.refs].some(([name, commit]) => commit === tip && !branches.includes(name));
    if (range && tip !== to && !isHeld) report({ kind: 'uncommit', action, files: [], range });
  }
}

function isCommitId(text: string): boolean {
  return /^[\da-f]+$/.test(text);
}

export function checkOutKeepingChanges(checkout: Checkout, commit: string): void {
  const versionOf = checkout.versionsIn(commit);
  for (const file of checkout.files) {
    if (!isUncommitted(file) && !isStaged(file)) file.index = file.work = versionOf(file);
  }
  checkout.moveHead(commit);
}
