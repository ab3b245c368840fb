import { Command as Program } from 'commander';
import { GuardError } from '../core/errors.js';
import { detectActor } from '../guard/actor.js';
import { openGuard } from '../guard/guard.js';
import type { Command, CommandSpec, Outcome } from './command.js';
import { noticePrinter, printJson } from './output.js';

interface CommonOptions {
  directory?: string;
  json?: boolean;
  input?: boolean;
  color?: boolean;
}

const EXAMPLES = [
  'session-guard init               # wire the agent clients that this project uses',
  'session-start fix the login bug  # begin a session',
  'session-guard status             # what is active, and who is in it',
  'session-closeout                 # summarise, back up and end it',
];

export function buildProgram(sections: Record<string, Command[]>, version: string): Program {
  const program = new Program('session-guard')
    .description('One active work session for every coding agent in a workspace.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    // The frame prints the error, so that it can be JSON.
    .configureOutput({ outputError() {} });
  describe(program, EXAMPLES);
  for (const [heading, commands] of Object.entries(sections)) {
    for (const command of commands) register(program, command).helpGroup(`${heading}:`);
  }
  return program;
}

function describe(program: Program, examples: string[]): void {
  program
    .addHelpText('before', `Examples:\n${examples.map((example) => `  ${example}\n`).join('')}`)
    .optionsGroup('Common options:')
    .option('-C, --directory <dir>', 'use this folder as the workspace')
    .option('--json', 'print JSON, failures included, and never ask')
    .option('--no-input', 'never ask a question')
    .option('--no-color', 'print no colour');
}

function register(parent: Program, spec: Command): Program {
  const program = parent.command(spec.name).description(spec.summary);
  if ('subcommands' in spec) {
    describe(program.enablePositionalOptions(), spec.examples);
    for (const subcommand of spec.subcommands) register(program, subcommand);
    return program;
  }
  if (spec.args) program.arguments(spec.args);
  if (spec.passThrough) program.passThroughOptions();
  for (const { flags, description, repeatable } of spec.options ?? []) {
    if (repeatable)
      program.option(flags, description, (value, earlier: string[] = []) => [...earlier, value]);
    else program.option(flags, description);
  }
  describe(program, spec.examples);
  return program.action(() => run(spec, program));
}

/** Common options count wherever they stand, and the one nearest the command wins. */
function optionsOf(program: Program): CommonOptions {
  const own = Object.entries(program.opts()).filter(
    ([key]) => program.getOptionValueSource(key) !== 'default',
  );
  return { ...program.opts(), ...(program.parent && optionsOf(program.parent)), ...Object.fromEntries(own) };
}

async function run(spec: CommandSpec, program: Program): Promise<void> {
  const options = optionsOf(program);
  if (options.color === false || options.json) process.env.FORCE_COLOR = '0';
  const { isatty } = await import('node:tty');
  const hasTerminal = isatty(0);
  const guard = openGuard({
    directory: options.directory,
    actor: detectActor(process.env, hasTerminal),
    onNotice: noticePrinter(),
  });
  // Reading the config is what checks it.
  if (!spec.toleratesBadConfig) void guard.config;
  const interactive = hasTerminal && !options.json && options.input !== false;
  print(await spec.run({ guard, args: program.args, options: options as never, interactive }), options.json);
}

function print({ json, text, exitCode = 0 }: Outcome, wantsJson: boolean | undefined): void {
  if (wantsJson && json) printJson({ ok: exitCode === 0, ...json });
  const lines = wantsJson ? undefined : typeof text === 'function' ? text() : text;
  if (lines) process.stdout.write(lines.endsWith('\n') ? lines : `${lines}\n`);
  process.exitCode = exitCode;
}

export function usageError(message: string): GuardError {
  return new GuardError('usage', message.replace(/^error: /, ''), { hints: ['See: session-guard --help'] });
}
