import type { FileChange } from '../hosts/hook-event.js';
import type { Environment } from '../lib/environment.js';
import type { GitCommand } from './git/types.js';

/** All that the analysis may know of the world. Paths are absolute. */
export interface ShellWorld {
  cwd: string;
  env: Environment;
  kindOf(path: string): 'file' | 'directory' | undefined;
  /** Milliseconds since a file was last written. */
  ageOf?(path: string): number | undefined;
  /** The names in a folder; none if it cannot be read. */
  list(directory: string): string[];
  /** A setting as git would read it in this folder. It is asked only for aliases. */
  gitConfig?(directory: string, key: string): string | undefined;
}

/** A run of one of the guard's own executables, by whatever route. */
export interface GuardInvocation {
  /** As `session-guard` would get them, so `session-start x` is `['start', 'x']`. Unknown words are `?`. */
  argv: string[];
  cwd: string;
  /** An agent marker was unset or emptied for it, or it was given a terminal. */
  disguised: boolean;
}

export interface ShellEffects {
  /** In the order they would happen, with absolute paths. */
  changes: FileChange[];
  invocations: GuardInvocation[];
  /** It runs no program whose writes are unknown. */
  complete?: true;
  /** It runs a git command that can put files into the working tree. */
  gitBringsFiles: boolean;
  /** Its git commands, in order. `readGit` says what they would do to uncommitted work. */
  git?: GitCommand[];
  /** It runs some program without an agent marker, or with a terminal. */
  hidesMarkers?: boolean;
}
