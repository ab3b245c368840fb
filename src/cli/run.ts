import { isatty } from 'node:tty';
import { detectActor } from '../guard/actor.js';
import { openGuard } from '../guard/guard.js';
import type { CommandSpec, CommonOptions, Outcome } from './command.js';
import { forbidColour, noticePrinter, printJson } from './output.js';

/** Opens the workspace, runs one command whose arguments are parsed already, and prints its outcome. */
export async function runCommand(spec: CommandSpec, args: string[], options: CommonOptions): Promise<void> {
  if (options.color === false || options.json) forbidColour();
  const outcome = await outcomeOf(spec, args, options).catch((error: unknown) => {
    if (spec.fallback) return spec.fallback;
    throw error;
  });
  print(outcome, options.json);
}

async function outcomeOf(spec: CommandSpec, args: string[], options: CommonOptions): Promise<Outcome> {
  const hasTerminal = isatty(0);
  const guard = openGuard({
    directory: options.directory,
    actor: detectActor(process.env, hasTerminal),
    onNotice: noticePrinter(),
  });
  // Reading the config is what checks it.
  if (!spec.toleratesBadConfig) void guard.config;
  const interactive = hasTerminal && !options.json && options.input !== false;
  return spec.run({ guard, args, options: options as never, interactive });
}

function print({ json, text, exitCode = 0 }: Outcome, wantsJson: boolean | undefined): void {
  process.exitCode = exitCode;
  if (wantsJson && json) printJson({ ok: exitCode === 0, ...json });
  const lines = wantsJson ? undefined : typeof text === 'function' ? text() : text;
  if (lines) process.stdout.write(lines.endsWith('\n') ? lines : `${lines}\n`);
}
