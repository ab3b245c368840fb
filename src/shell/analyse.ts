import { BOUNDS, Budget } from './bounds.js';
import { Disk } from './disk.js';
import { runStatements } from './interpreter.js';
import { type Analysis, Shell } from './shell.js';
import { parseScript } from './source.js';
import type { ShellEffects, ShellWorld } from './types.js';

export interface AnalysisOptions {
  /** Absent for a POSIX shell's command. */
  dialect?: 'powershell';
  /** From `powershell.ts`. The caller loads it, so that a line that has no PowerShell in it does not. */
  runPowerShell?: Analysis['runPowerShell'];
}

/**
 * What a command line would create, change or remove, and which of the guard's executables it runs. It interprets
 * the line against a simulated disk, runs nothing, and never throws.
 */
export function analyseShell(
  command: string,
  world: ShellWorld,
  options: AnalysisOptions = {},
): ShellEffects {
  const effects: ShellEffects = { changes: [], invocations: [], gitBringsFiles: false };
  try {
    traceShell(command, world, effects, options);
  } catch {
    // A disk lookup failed or the stack overflowed. The effects found until then are still valid.
  }
  return effects;
}

/** Adds to `effects` as it goes. Exported so that tests see the errors that `analyseShell` catches. */
export function traceShell(
  command: string,
  world: ShellWorld,
  effects: ShellEffects,
  { dialect, runPowerShell }: AnalysisOptions = {},
): void {
  const analysis = { command, world, effects, disk: new Disk(world), budget: new Budget(), runStatements };
  const shell = new Shell({ ...analysis, runPowerShell });
  // Clients run commands in the person's login shell if that is zsh, and otherwise in Bash.
  const isZsh = /(?:^|\/)zsh$/.test(world.env.SHELL ?? '');
  if (isZsh) shell.options.add('zsh');
  if (dialect) runPowerShell?.(command, shell);
  else runStatements(parseScript(command, isZsh), shell);
  const wasReadWhole = command.length <= BOUNDS.source && !analysis.budget.ranOut;
  if (wasReadWhole && analysis.disk.complete) effects.complete = true;
}
