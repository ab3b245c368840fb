import path from 'node:path';
import type { Statement } from 'unbash';
import { AGENT_MARKERS } from '../hosts/registry.js';
import type { Budget } from './bounds.js';
import type { Disk, Kind } from './disk.js';
import type { Result, Stream } from './result.js';
import type { ShellEffects, ShellWorld } from './types.js';
import { isKnown, UNKNOWN } from './unknown.js';

/** What all the shells and subshells of one command line share. */
export interface Analysis {
  command: string;
  world: ShellWorld;
  disk: Disk;
  budget: Budget;
  effects: ShellEffects;
  /** The interpreter, for the words and programs that hold scripts of their own. */
  runStatements(statements: readonly Statement[], shell: Shell): Result;
  /** Absent if the line is not PowerShell and does not name it. */
  runPowerShell?: ((script: string, shell: Shell) => void) | undefined;
}

interface Variable {
  /** One for a plain variable, none for one that is known to be unset. */
  values: string[];
  exported: boolean;
}

/** The state of one shell process. Its folder and its values may hold unknown parts. */
export class Shell {
  cwd: string;
  folderStack: string[] = [];
  variables = new Map<string, Variable>();
  /** What `local` hid in the function that is running. */
  shadowed = new Map<string, Variable | undefined>();
  functions = new Map<string, readonly Statement[]>();
  /** `$0`, `$1` and so on. */
  parameters: string[] = [UNKNOWN];
  options = new Set<string>();
  /** Shared with subshells, since what one reads is gone for all. */
  stdin: { stream: Stream } = { stream: UNKNOWN };
  /** A pending `exit`, `return`, `break` or `continue`. It stays set until the construct that it ends has been left. */
  jump?: 'exit' | 'return' | 'break' | 'continue';
  /** The shell has lost the agent's environment or gained a terminal, and so could pass for a person's. */
  masked = false;

  constructor(readonly analysis: Analysis) {
    this.cwd = analysis.world.cwd;
  }

  get disk(): Disk {
    return this.analysis.disk;
  }

  get budget(): Budget {
    return this.analysis.budget;
  }

  get disguised(): boolean {
    const isDropped = (name: string): boolean => {
      const set = this.variables.get(name);
      return set !== undefined && !(set.values[0] && (set.exported || !this.analysis.world.env[name]));
    };
    return this.masked || AGENT_MARKERS.some(isDropped);
  }

  /** Undefined if nothing is known of it: the agent's shell may have variables that the hook does not. */
  get(name: string): string[] | undefined {
    if (name === 'PWD') return [this.cwd];
    const { env } = this.analysis.world;
    const inherited = Object.hasOwn(env, name) ? env[name] : undefined;
    return this.variables.get(name)?.values ?? (inherited === undefined ? undefined : [inherited]);
  }

  set(name: string, values: string[], exported?: boolean): void {
    const before = this.variables.get(name)?.exported ?? Object.hasOwn(this.analysis.world.env, name);
    this.variables.set(name, { values, exported: exported ?? before });
  }

  unset(name: string): void {
    // A name that is computed at run time could be one of the variables that identify an agent.
    if (isKnown(name)) this.set(name, [], false);
    else this.masked = true;
  }

  restore(saved: Map<string, Variable | undefined>): void {
    for (const [name, variable] of saved) {
      if (variable) this.variables.set(name, variable);
      else this.variables.delete(name);
    }
  }

  /** An absolute path, or just `UNKNOWN` if not even its beginning is known. */
  resolve(operand: string): string {
    const whole = path.isAbsolute(operand) ? nativePath(operand) : `${this.cwd}/${operand}`;
    const unknownAt = whole.indexOf(UNKNOWN);
    const climbsOut = unknownAt >= 0 && whole.includes('/..', unknownAt);
    return operand.startsWith(UNKNOWN) || unknownAt === 0 || climbsOut ? UNKNOWN : path.resolve(whole);
  }

  kindOf(operand: string): Kind | undefined {
    return operand === '' ? undefined : this.disk.kindOf(this.resolve(operand));
  }

  /** Only what the line itself wrote is known. */
  contentOf(operand: string): string {
    return this.disk.contentOf(this.resolve(operand));
  }

  /** A subshell, optionally in another folder. */
  fork(folder?: string): Shell {
    this.budget.step((this.variables.size + this.functions.size + this.folderStack.length) / 100);
    return Object.assign(new Shell(this.analysis), this, {
      cwd: folder === undefined ? this.cwd : this.resolve(folder),
      folderStack: [...this.folderStack],
      variables: new Map(this.variables),
      shadowed: new Map(),
      functions: new Map(this.functions),
      options: new Set(this.options),
    });
  }

  /** A new shell process, which inherits only what was exported. */
  spawn(parameters: string[] = [UNKNOWN]): Shell {
    const child = Object.assign(this.fork(), { parameters, options: new Set<string>() });
    for (const [name, { values, exported }] of this.variables) {
      if (!exported && values.length > 0) child.set(name, [UNKNOWN]);
    }
    return child;
  }

  /** Continues from any one of these branches, so whatever they disagree on is no longer known. */
  join(branches: Shell[]): void {
    const [first = this, ...others] = branches;
    this.cwd = others.every(({ cwd }) => cwd === first.cwd) ? first.cwd : UNKNOWN;
    this.masked = branches.some(({ disguised }) => disguised);
    for (const name of new Set(branches.flatMap(({ variables }) => [...variables.keys()]))) {
      const variable = first.variables.get(name);
      if (variable && others.every(({ variables }) => variables.get(name) === variable)) {
        this.variables.set(name, variable);
      } else this.set(name, [UNKNOWN]);
    }
    for (const [name, body] of branches.flatMap(({ functions }) => [...functions])) {
      this.functions.set(name, body);
    }
  }
}

/** On Windows, Git Bash writes `C:\ws` as `/c/ws`. */
export function nativePath(text: string): string {
  return path.sep === '/'
    ? text
    : text.replace(/^\/([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`);
}
