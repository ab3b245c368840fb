import type { Guard } from '../../agents/guard.js';

export interface CommonOptions {
  directory?: string;
  json?: boolean;
  input?: boolean;
  color?: boolean;
}

export interface Call<Options> {
  guard: Guard;
  args: string[];
  options: Options & CommonOptions;
  /** Whether the command may prompt: stdin is a terminal, and there is no `--json` or `--no-input`. */
  interactive: boolean;
}

/** A command's result. `runCommand` prints either `json` or `text`, and sets the exit code. */
export interface Outcome {
  /**
   * Printed under `--json`, with `ok` added: the operation's result, or what its feature's `results.ts` makes
   * of it, so that every front end gives the same shape. Leave it out if the command streamed its output.
   */
  json?: object;
  /** Lines for people. Users' text in them must have been through `printable` or `oneLine`. */
  text?: string | (() => string);
  exitCode?: number;
}

export interface OptionSpec {
  /** In commander's notation, such as `--keep <id>`. */
  flags: string;
  description: string;
  repeatable?: boolean;
  /** Values for the shell to complete. Those named `<id>` or `<artifact>` in `flags` need none. */
  choices?: readonly string[];
}

export interface CommandSpec<Options = never> {
  name: string;
  /** In commander's notation, such as `<topic...>`. */
  args?: string;
  /** One imperative line. */
  summary: string;
  examples: string[];
  options?: OptionSpec[];
  /** Its first argument is a session's id, which the shell can complete. */
  takesSessionId?: boolean;
  /** Values of its first argument, for the shell to complete. */
  choices?: readonly string[];
  /** It must work in a workspace whose config is bad. */
  toleratesBadConfig?: boolean;
  /** What to say in place of any failure, for a command whose caller cannot use an error. */
  fallback?: Outcome;
  /** Everything after its first argument belongs to another program. */
  passThrough?: boolean;
  run(call: Call<Options>): Outcome | Promise<Outcome>;
}

export interface CommandGroup {
  name: string;
  summary: string;
  examples: string[];
  subcommands: CommandSpec[];
}

export type Command = CommandSpec | CommandGroup;

/** The options that every command takes. */
export const COMMON_OPTIONS: OptionSpec[] = [
  { flags: '-C, --directory <dir>', description: 'use this folder as the workspace' },
  { flags: '--json', description: 'print JSON, failures included, and never ask' },
  { flags: '--no-input', description: 'never ask a question' },
  { flags: '--no-color', description: 'print no colour' },
];
