import { type Options, readLeadingOptions, readOptions } from '../options.js';
import type { Result } from '../result.js';
import type { Shell } from '../shell.js';

/** One run of a program or builtin, with its words expanded. */
export interface Call {
  /** The program as it was typed. `name` is its base name. */
  file: string;
  name: string;
  args: string[];
  shell: Shell;
  /** Words produced by glob or `~` expansion. They are never taken for a program, a subcommand or a script. */
  found: ReadonlySet<string>;
  /** Whether `program` could change a file or run the guard. */
  acts(program: string): boolean;
  /** Runs another program, in a subshell unless one is given. */
  run(argv: string[], shell?: Shell): Result;
  script(text: string, shell: Shell): Result;
}

/** Gives nothing back if neither the status nor the output is known. */
type Run<Given> = ((call: Given) => Result | undefined) | ((call: Given) => void);

export interface Program {
  names: string[];
  run: Run<Call>;
  /** It changes no file and runs no other program, whatever its arguments. */
  readOnly?: boolean;
}

/** A program that reads its arguments in a way of its own. `names` are separated by spaces. */
export function program(names: string, run: Run<Call>): Program {
  return { names: names.split(' '), run };
}

/** A program whose options may stand anywhere. `valued` names those that take a value. */
export function gnuTool(names: string, valued: string, run: Run<Call & { options: Options }>): Program {
  return program(names, (call) => run({ ...call, options: readOptions(call.args, valued) }));
}

/** A program whose options end at its first operand, which may begin another command. */
export function posixTool(names: string, valued: string, run: Run<Call & { options: Options }>): Program {
  return program(names, (call) => run({ ...call, options: readLeadingOptions(call.args, valued) }));
}
