import { CommanderError, Command as Program } from 'commander';
import { GuardError } from '../../lib/errors.js';
import { packageVersion } from '../../workspace/package-root.js';
import { COMMON_OPTIONS, type Command, type CommonOptions } from './command.js';
import { COMMANDS } from './commands/index.js';
import { overview } from './help.js';
import { runCommand } from './run.js';
import { io, writeToStream } from './streams.js';

/** Parses a command line and runs what it names. Every failure is thrown, for the caller to print. */
export async function runProgram(argv: string[]): Promise<void> {
  const program = new Program('session-guard')
    .version(packageVersion())
    .enablePositionalOptions()
    .configureOutput({
      outputError() {},
      writeOut: writeToStream,
      writeErr: (text) => io().stderr.write(text),
    });
  addCommonParts(program, []);
  program.helpInformation = overview;
  for (const command of Object.values(COMMANDS).flat()) register(program, command);
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    // Help and the version end by throwing, once they are printed.
    if (!(error instanceof CommanderError)) throw error;
  }
}

/** Adds what every level of the command line has: examples, the common options and usage errors. */
function addCommonParts(program: Program, examples: string[]): void {
  if (examples.length > 0)
    program.addHelpText('before', `Examples:\n${examples.map((example) => `  ${example}\n`).join('')}`);
  program
    .exitOverride((error) => {
      throw error.exitCode === 0 ? error : usageError(program, error);
    })
    .optionsGroup('Common options:');
  for (const { flags, description } of COMMON_OPTIONS) program.option(flags, description);
  program.helpOption('-h, --help', 'show this help');
}

function usageError(program: Program, { code, message }: CommanderError): GuardError {
  const fault = code === 'commander.help' ? 'Give a command.' : message.replace(/^error: /, '');
  return new GuardError('usage', fault, { hints: [`See: ${fullName(program)} --help`] });
}

function fullName(program: Program): string {
  return program.parent ? `${fullName(program.parent)} ${program.name()}` : program.name();
}

function register(parent: Program, spec: Command): void {
  const program = parent.command(spec.name).description(spec.summary);
  if ('subcommands' in spec) {
    addCommonParts(program.enablePositionalOptions(), spec.examples);
    for (const subcommand of spec.subcommands) register(program, subcommand);
    return;
  }
  if (spec.args) program.arguments(spec.args);
  if (spec.passThrough) program.passThroughOptions();
  for (const { flags, description, repeatable } of spec.options ?? []) {
    if (repeatable)
      program.option(flags, description, (value, earlier: string[] = []) => [...earlier, value]);
    else program.option(flags, description);
  }
  addCommonParts(program, spec.examples);
  program.action(() => runCommand(spec, program.args, optionsOf(program)));
}

/** Common options count wherever they stand, and the one nearest the command wins. */
function optionsOf(program: Program): CommonOptions {
  const own = Object.entries(program.opts()).filter(
    ([key]) => program.getOptionValueSource(key) !== 'default',
  );
  return { ...program.opts(), ...(program.parent && optionsOf(program.parent)), ...Object.fromEntries(own) };
}
