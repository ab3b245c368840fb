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
  report(effect: Omit<GitEffect, 'top'> & { top?: string }): void;
}

export interface Subcommand {
  /** The options that matter, and all that take a value, in the form that `readGitOptions` takes. */
  options: string;
  /** Reports what the command would do, and does it to the imagined checkout. */
  read(run: Run): void;
}

/** With these the files are chosen by a person or by a list, so the line does not say which. */
export const CHOSEN_ELSEWHERE = 'p|patch pathspec-from-file=';

export function isChosenElsewhere({ options }: Run): boolean {
  return options.has('patch', 'interactive', 'pathspec-from-file');
}
