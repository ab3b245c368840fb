import type { JsonObject } from '../core/json.js';
import type { Guard } from '../guard/guard.js';

export interface Call<Options> {
  guard: Guard;
  args: string[];
  options: Options & { json?: boolean };
  /** Whether a question may be put: stdin is a terminal, and there is no `--json` or `--no-input`. */
  interactive: boolean;
}

/** What a command has to say. The frame prints one of `json` and `text`, and sets the exit code. */
export interface Outcome {
  /** Printed under `--json`, with `ok` added. Leave it out if the command streamed its own. */
  json?: JsonObject;
  /** Lines for people. Users' text in them must have been through `printable` or `oneLine`. */
  text?: string | (() => string);
  exitCode?: number;
}

export interface OptionSpec {
  /** In commander's notation, such as `--keep <id>`. */
  flags: string;
  description: string;
  repeatable?: boolean;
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
  /** It must work in a workspace whose config is bad. */
  toleratesBadConfig?: boolean;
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
