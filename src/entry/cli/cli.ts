import { detectActor } from '../../agents/actor.js';
import { openGuard } from '../../agents/guard.js';
import { asGuardError, GuardError } from '../../lib/errors.js';
import { withNamesQuoted } from '../../lib/text.js';
import { oddSessionNames } from '../../workspace/foreign-state.js';
import type { Workspace } from '../../workspace/workspace.js';
import { loadCommand } from '../catalog.js';
import type { Outcome } from '../define.js';
import { Prompt } from './prompt.js';
import { type Invocation, syntaxOf } from './syntax.js';
import { type Io, Terminal } from './terminal.js';

/** Runs one command line, prints its result or its failure, and returns the exit code. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  try {
    // The scripts from `completion` call this. The words are half typed, so the parser must not see them.
    if (argv[0] === '__complete')
      return await (await import('./complete.js')).printCompletions(argv.slice(1), io);
    const invocation = await parse(argv, io);
    return invocation ? await run(invocation, io) : 0;
  } catch (thrown) {
    const error = asGuardError(thrown);
    const ours = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
    const terminal = new Terminal(io, { json: ours.includes('--json'), color: !ours.includes('--no-color') });
    terminal.printError(error);
    return error.exitCode;
  }
}

/** Undefined if the line only asked for help or the version, which has then been printed. */
async function parse(argv: string[], io: Io): Promise<Invocation | undefined> {
  const command = await loadCommand(argv);
  // Shell prompts run `status` and `statusline` constantly, so a line with nothing to parse does not load commander.
  if (command && argv.slice(1).every((word) => word === '--json')) {
    const syntax = syntaxOf(command.fields);
    if (syntax.arguments.every(({ notation }) => notation.startsWith('[')))
      return { command, input: {}, common: { json: argv.length > 1 } };
  }
  return (await import('./parser.js')).parseCommandLine(argv, new Terminal(io), command);
}

async function run(invocation: Invocation, io: Io): Promise<number> {
  const terminal = new Terminal(io, invocation.common);
  const outcome = await execute(invocation, terminal).catch((error: unknown) => {
    if (invocation.command.fallback) return invocation.command.fallback;
    throw error;
  });
  const { json, exitCode = 0 } = outcome;
  if (terminal.json && json) terminal.printJson({ ok: exitCode === 0, ...json });
  const text = terminal.json ? '' : textOf(outcome);
  if (text) terminal.write(text.endsWith('\n') ? text : `${text}\n`);
  return exitCode;
}

/** Opens the workspace and runs the command. A clone chooses its sessions' names, so odd ones are quoted in all that is said. */
async function execute({ command, input, common }: Invocation, terminal: Terminal): Promise<Outcome> {
  const { io } = terminal;
  const { directory } = common;
  const hasTerminal = io.isTerminal?.('stdin') ?? false;
  const print = terminal.noticePrinter();
  const guard = openGuard({
    directory,
    cwd: io.cwd,
    env: io.env,
    actor: detectActor(io.env, hasTerminal),
    onNotice: (notice) =>
      print(notice.kind === 'progress' ? notice : { ...notice, message: quote(notice.message) }),
  });
  const quote = (text: string): string => withNamesQuoted(text, oddSessionNames(guard.workspace));
  // Reading the config is what checks it.
  if (command.config === undefined) void guard.config;
  const prompt = hasTerminal && !terminal.json && common.input !== false ? new Prompt(io) : undefined;
  try {
    const outcome = await command.run({ guard, input, terminal, prompt, directory });
    return { ...outcome, text: () => withNamesOnOneLine(textOf(outcome), guard.workspace) };
  } catch (thrown) {
    if (terminal.json || !(thrown instanceof GuardError)) throw thrown;
    const { code, message, hints, facts, cause } = thrown;
    throw new GuardError(code, quote(message), { hints: hints.map(quote), facts, cause });
  }
}

function textOf({ text = '' }: Outcome): string {
  return typeof text === 'function' ? text() : text;
}

/** Quotes session names that hold a line break. Other odd names stay exact, since a script may read them. */
function withNamesOnOneLine(text: string, workspace: Workspace): string {
  if (!text.trim().includes('\n')) return text;
  const broken = oddSessionNames(workspace).filter((name) => name.includes('\n'));
  return withNamesQuoted(text, broken);
}
