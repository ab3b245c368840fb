import { detectActor } from '../../agents/actor.js';
import { openGuard } from '../../agents/guard.js';
import { GuardError } from '../../lib/errors.js';
import { withNamesQuoted } from '../../lib/text.js';
import { oddSessionNames } from '../../workspace/foreign-state.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { CommandSpec, CommonOptions, Outcome } from './command.js';
import { forbidColour, noticePrinter, printJson } from './output.js';
import { io, state, writeToStream } from './streams.js';

/** Opens the workspace, runs one command whose arguments are parsed already, and prints its outcome. */
export async function runCommand(
  spec: CommandSpec,
  args: string[],
  options: CommonOptions,
  write = writeToStream,
): Promise<void> {
  if (options.color === false || options.json) forbidColour();
  const outcome = await outcomeOf(spec, args, options).catch((error: unknown) => {
    if (spec.fallback) return spec.fallback;
    throw error;
  });
  const { json, text, exitCode = 0 } = outcome;
  state().exitCode = exitCode;
  if (options.json && json) printJson({ ok: exitCode === 0, ...json }, write);
  const lines = options.json ? undefined : typeof text === 'function' ? text() : text;
  if (lines) write(lines.endsWith('\n') ? lines : `${lines}\n`);
}

async function outcomeOf(spec: CommandSpec, args: string[], options: CommonOptions): Promise<Outcome> {
  const hasTerminal = io().isTerminal?.('stdin') ?? false;
  const print = noticePrinter();
  const guard = openGuard({
    directory: options.directory,
    cwd: io().cwd,
    env: io().env,
    actor: detectActor(io().env, hasTerminal),
    onNotice: (notice) =>
      print(notice.kind === 'progress' ? notice : { ...notice, message: quote(notice.message) }),
  });
  const quote = (text: string): string => withNamesQuoted(text, oddSessionNames(guard.workspace));
  // Reading the config is what checks it.
  if (!spec.toleratesBadConfig) void guard.config;
  const interactive = hasTerminal && !options.json && options.input !== false;
  try {
    const outcome = await spec.run({ guard, args, options: options as never, interactive });
    return { ...outcome, text: () => withNamesOnOneLine(outcome.text, guard.workspace) };
  } catch (thrown) {
    if (options.json || !(thrown instanceof GuardError)) throw thrown;
    const { code, message, hints, facts, cause } = thrown;
    throw new GuardError(code, quote(message), { hints: hints.map(quote), facts, cause });
  }
}

/** Quotes session names that hold a line break. Other odd names stay exact, since a script may read them. */
function withNamesOnOneLine(text: Outcome['text'], workspace: Workspace): string {
  const lines = (typeof text === 'function' ? text() : text) ?? '';
  if (!lines.trim().includes('\n')) return lines;
  return withNamesQuoted(
    lines,
    oddSessionNames(workspace).filter((name) => name.includes('\n')),
  );
}
