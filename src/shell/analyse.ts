import { Budget } from './bounds.js';
import { Disk } from './disk.js';
import { runStatements } from './interpreter.js';
import { Shell } from './shell.js';
import { parseScript } from './source.js';
import type { ShellEffects, ShellWorld } from './types.js';

/**
 * What a command line would create, change or remove, and which of the guard's executables it runs.
 * It follows the line as a shell would, on a disk that it only imagines changing. It never throws.
 */
export function analyseShell(command: string, world: ShellWorld): ShellEffects {
  const effects: ShellEffects = { changes: [], invocations: [], gitBringsFiles: false };
  try {
    traceShell(command, world, effects);
  } catch {
    // The world failed, or the line was too deep for the stack. What was seen until then still stands.
  }
  return effects;
}

/** Adds to `effects` as it goes. Apart from `analyseShell`, so that tests see any error that it would hide. */
export function traceShell(command: string, world: ShellWorld, effects: ShellEffects): void {
  const analysis = { command, world, effects, disk: new Disk(world), budget: new Budget(), runStatements };
  runStatements(parseScript(command), new Shell(analysis));
}
