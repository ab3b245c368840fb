import type { Result } from '../result.js';
import type { Shell } from '../shell.js';

/** One run of a program or builtin, with its words expanded. */
export interface Call {
  /** As it was typed, and its last segment. */
  file: string;
  name: string;
  args: string[];
  shell: Shell;
  /** Words that a glob or `~` gave. They are never taken for a program, a subcommand or a script. */
  found: ReadonlySet<string>;
  /** Whether running that program could lead to anything worth reporting. */
  acts(program: string): boolean;
  /** Runs another program, in a subshell unless one is given. */
  run(argv: string[], shell?: Shell): Result;
  script(text: string, shell: Shell): Result;
}

export interface Program {
  names: string[];
  /** Gives nothing back if neither the status nor the output is known. */
  run: ((call: Call) => Result | undefined) | ((call: Call) => void);
  /** It reports nothing, whatever its arguments. */
  readOnly?: boolean;
  /**
   * One of these matches every line in which it reports something; by default, its names. None are needed
   * by a program that only runs words which the line spells out, since those have cues of their own.
   */
  cues?: string[];
}
