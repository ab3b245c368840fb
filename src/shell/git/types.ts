/** One run of git in a command line, with aliases expanded. Words may hold unknown parts. */
export interface GitCommand {
  place: GitPlace;
  subcommand: string;
  args: string[];
  /** What `-c` set, with keys in lower case. */
  config: Record<string, string>;
  /** Magic that a global option gives to every pathspec, as `--literal-pathspecs` does. */
  magic: string[];
  /** The words that the shell made from a glob, which nobody named one by one. */
  globbed: string[];
  /** The patch or the list of pathspecs that it reads, if that comes from the line. */
  input?: string;
}

/** What decides which repository git works in. Paths are absolute. */
export interface GitPlace {
  cwd: string;
  gitDir?: string;
  workTree?: string;
}

/** Equal for equal contents; undefined where there is no file. */
export type Version = string | undefined;

/** A file that differs between HEAD, the index and the working tree. */
export interface FileStatus {
  /** Relative to the top of the checkout. */
  path: string;
  head: Version;
  index: Version;
  work: Version;
  unmerged?: boolean;
}

export interface Difference {
  path: string;
  from: Version;
  to: Version;
}

export type Operation = 'merge' | 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'bisect';

/** All that the reading may ask of one checkout, as it is before the line runs. */
export interface Repository {
  top: string;
  /** Untracked files are listed one by one, and ignored ones are left out. */
  status(): FileStatus[];
  tracked(): string[];
  /** The id of the commit, or else the tree, that a revision names. */
  resolve(revision: string): string | undefined;
  /** The commit of the one remote branch with this name. */
  remoteBranch(name: string): string | undefined;
  /** With no `from`, every file of `to`. */
  differences(from: string | undefined, to: string): Difference[];
  config(key: string): string | undefined;
  isInProgress(operation: Operation): boolean;
  /** Their commits, newest first. */
  stashes(): string[];
  /** Undefined while HEAD is detached. */
  branch(): string | undefined;
  /** The top folders of the linked worktrees. */
  worktrees(): string[];
}

export interface GitWorld {
  /** The checkout that git would work in, and the folder in it where git runs: empty, or ending in a slash. */
  open(place: GitPlace): { repository: Repository; prefix: string } | undefined;
  readText(file: string): string | undefined;
}

/** The commits from `tip` down, which these branches would stop holding, less those that `to` holds. */
export interface DroppedRange {
  tip: string;
  to?: string;
  branches: string[];
}

/** What one git command would do to uncommitted work. */
export interface GitEffect {
  /**
   * `discard` replaces or deletes the files, and `hide` moves their changes into a stash. `drop` deletes a
   * stash that holds them. `sweep` stages or commits them without naming them. `switch` leaves them on
   * another commit. `uncommit` takes commits off a branch. `commit` commits the files, however they were chosen.
   */
  kind: 'discard' | 'hide' | 'drop' | 'sweep' | 'switch' | 'uncommit' | 'commit';
  /** Such as `git reset --hard`. It holds no word of the caller's own. */
  action: string;
  /** The top of the checkout, which the paths are relative to. */
  top: string;
  /** The files that have uncommitted changes. */
  files: string[];
  /** Files with no uncommitted change that it also replaces or deletes. */
  rewritten?: string[];
  /** The line does not say which files it is given, so `files` are all that it could hit. */
  unnamed?: boolean;
  /** Set if it takes only these lines out of each file. */
  lines?: Map<string, string[]>;
  /** For `drop`: what the stashes hold. */
  stashed?: Difference[];
  /** For `hide`: the same line brings the changes back. */
  putBack?: boolean;
  /** For `commit`: each file's version in it. */
  versions?: Map<string, Version>;
  /** For `uncommit`. */
  range?: DroppedRange;
  /** Git's arguments for doing the same to chosen files, which follow after `--`. */
  limited?: string[];
}
