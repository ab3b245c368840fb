import { Budget } from './bounds.js';
import { Disk } from './disk.js';
import { runStatements } from './interpreter.js';
import { Shell } from './shell.js';
import { parseScript } from './source.js';
import type { ShellEffects, ShellWorld } from './types.js';

/**
 * What a command line would create, change or remove, and which of the guard's executables it runs. It interprets
 * the line against a simulated disk, runs nothing, and never throws.
 */
export function analyseShell(command: string, world: ShellWorld): ShellEffects {
  const effects: ShellEffects = { changes: [], invocations: [], gitBringsFiles: false };
  try {
    traceShell(command, world, effects);
  } catch {
    // A disk lookup failed or the stack overflowed. The effects found until then are still valid.
  }
  return effects;
}

/** Adds to `effects` as it goes. Exported so that tests see the errors that `analyseShell` catches. */
export function traceShell(command: string, world: ShellWorld, effects: ShellEffects): void {
  const analysis = { command, world, effects, disk: new Disk(world), budget: new Budget(), runStatements };
  runStatements(parseScript(command), new Shell(analysis));
}
