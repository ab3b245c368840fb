import type { Result } from '../result.js';
import type { Shell } from '../shell.js';

/** One run of a program or builtin, with its words expanded. */
export interface Call {
  /** The program as it was typed. `name` is its base name. */
  file: string;
  name: string;
  args: string[];
  shell: Shell;
  /** Words that a glob or `~` gave. They are never taken for a program, a subcommand or a script. */
  found: ReadonlySet<string>;
  /** Whether `program` could change a file or run the guard. */
  acts(program: string): boolean;
  /** Runs another program, in a subshell unless one is given. */
  run(argv: string[], shell?: Shell): Result;
  script(text: string, shell: Shell): Result;
}

export interface Program {
  names: string[];
  /** Gives nothing back if neither the status nor the output is known. */
  run: ((call: Call) => Result | undefined) | ((call: Call) => void);
  /** It changes no file and runs no other program, whatever its arguments. */
  readOnly?: boolean;
}
