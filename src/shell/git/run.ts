import { FRESH, fillUnknown, isKnown, MAYBE } from '../unknown.js';
import type { Checkout } from './checkout.js';
import type { GitOptions } from './options.js';
import type { Selection } from './pathspec.js';
import type { GitCommand, GitEffect, GitWorld } from './types.js';

/** One git command, as its reader sees it. */
export interface Run {
  command: GitCommand;
  options: GitOptions;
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
  /** Reports what the command would do, and does it to the imagined checkout. */
  read(run: Run): void;
}

/** With `--patch` a person chooses the files. A list of them has been read into the operands by now. */
export const CHOSEN_ELSEWHERE = 'p|patch pathspec-from-file=';

export function isChosenElsewhere({ options }: Run): boolean {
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
