import { runBlock } from './powershell/control.js';
import { run } from './powershell/interpreter.js';
import { parsePowerShell } from './powershell/parse.js';
import type { Shell } from './shell.js';

/** Adds what a PowerShell script would do to the analysis that `shell` belongs to. */
export function runPowerShell(script: string, shell: Shell): void {
  if (shell.budget.afford(script.length)) runBlock(parsePowerShell(script), shell, run);
}
