import { CommanderError, Option, Command as Program } from 'commander';
import { GuardError } from '../../lib/errors.js';
import { quoted } from '../../lib/text.js';
import { packageVersion } from '../../workspace/package-root.js';
import { CATALOG, DAILY, GROUPS, loadAllCommands } from '../catalog.js';
import type { Command } from '../define.js';
import { parseField } from '../fields.js';
import {
  COMMON_FIELDS,
  helpOf,
  type Invocation,
  type Parameter,
  syntaxOf,
  takesList,
  usageOf,
} from './syntax.js';
import type { Terminal } from './terminal.js';
import { indent, table } from './views/layout.js';

const COMMON_OPTIONS = syntaxOf(COMMON_FIELDS).options;

/**
 * Returns undefined after printing help or the version, and throws on bad usage. `known` is the command that the line
 * starts with, if any, which saves loading the others.
 */
export async function parseCommandLine(
  argv: string[],
  terminal: Terminal,
  known?: Command,
): Promise<Invocation | undefined> {
  const commands = known ? [known] : await loadAllCommands();
  const root = new Program('session-guard')
    .version(packageVersion())
    .enablePositionalOptions()
    .configureOutput({
      writeOut: (text) => terminal.write(text),
      writeErr: (text) => terminal.io.stderr.write(text),
      outputError() {},
    });
  addCommonParts(root, []);
  root.helpInformation = () => overview(commands);
  let invocation: Invocation | undefined;
  for (const command of commands) {
    const program = addCommand(root, command);
    program.action(() => {
      invocation = invocationOf(command, program);
    });
  }
  try {
    root.parse(argv, { from: 'user' });
  } catch (error) {
    // Help and the version end by throwing, once they are printed.
    if (!(error instanceof CommanderError)) throw error;
  }
  return invocation;
}

function addCommand(
  root: Program,
  { name, summary, examples, fields, usageHint, passThrough = false }: Command,
): Program {
  const [first = '', second] = name.split(' ');
  const program = second ? groupNamed(root, first).command(second) : root.command(first);
  const syntax = syntaxOf(fields);
  program.description(summary).passThroughOptions(passThrough);
  for (const { notation } of syntax.arguments) program.argument(notation);
  for (const option of syntax.options) addOption(program, option);
  return addCommonParts(program, examples, usageHint);
}

function groupNamed(root: Program, name: string): Program {
  const { summary = '', examples = [] } = GROUPS[name] ?? {};
  const added = root.commands.find((program) => program.name() === name);
  return added ?? addCommonParts(root.command(name).description(summary).enablePositionalOptions(), examples);
}

/** Every value is collected, since commander would keep only the last one of a repeated option. */
function addOption(program: Program, parameter: Parameter): void {
  const option = new Option(parameter.notation, helpOf(parameter));
  if (parameter.placeholder) option.argParser((value, earlier: unknown) => [earlier ?? [], value].flat());
  program.addOption(option);
}

/** Adds what every level of the command line has: examples, the common options and usage errors. */
function addCommonParts(program: Program, examples: string[], usageHint?: string): Program {
  if (examples.length > 0) program.addHelpText('before', `Examples:\n${indent(examples.join('\n'))}\n`);
  program
    .exitOverride((error) => {
      if (error.exitCode === 0) throw error;
      const fault =
        error.code === 'commander.help' ? 'Give a command.' : error.message.replace(/^error: /, '');
      const name = levelsOf(program)
        .map((level) => level.name())
        .join(' ');
      throw new GuardError('usage', fault, { hints: [usageHint ?? [], `See: ${name} --help`].flat() });
    })
    .optionsGroup('Common options:');
  for (const option of COMMON_OPTIONS) addOption(program, option);
  return program.helpOption('-h, --help', 'show this help');
}

/** The program, the group if there is one, and the command. */
function levelsOf(program: Program): Program[] {
  return program.parent ? [...levelsOf(program.parent), program] : [program];
}

function invocationOf(command: Command, program: Program): Invocation {
  const syntax = syntaxOf(command.fields);
  const operands = syntax.arguments.map((argument, index) => {
    const words = [program.processedArgs[index] ?? []].flat();
    const value = takesList(argument) ? words : words.join(' ');
    return [argument.key, words.length > 0 ? parseValue(argument, value) : undefined];
  });
  // An option counts at whichever level of the command line it stands.
  const valuesOf = (options: Parameter[]): Record<string, unknown> =>
    Object.fromEntries(options.map((option) => [option.key, optionValue(option, levelsOf(program))]));
  return {
    command,
    input: { ...Object.fromEntries(operands), ...valuesOf(syntax.options) },
    common: valuesOf(COMMON_OPTIONS),
  };
}

function optionValue(option: Parameter, levels: Program[]): unknown {
  const attribute = new Option(option.notation).attributeName();
  const given = levels
    .filter((level) => level.getOptionValueSource(attribute) === 'cli')
    .flatMap((level): unknown => level.getOptionValue(attribute));
  if (given.length === 0) return undefined;
  if (takesList(option)) return parseValue(option, given);
  if (new Set(given).size === 1) return parseValue(option, given[0]);
  const values = given.map((value) => quoted(String(value))).join(' and ');
  throw new GuardError('usage', `${option.names.at(-1)} takes one value, but was given ${values}.`);
}

/** Digits become a number if the field takes numbers. */
function parseValue({ field, names, notation }: Parameter, value: unknown): unknown {
  const isNumber = typeof value === 'string' && /^\d+$/.test(value) && field.safeParse(1).success;
  return parseField(field, isNumber ? Number(value) : value, names.at(-1) ?? notation, (found) =>
    quoted(String(found)),
  );
}

/** What `session-guard --help` prints: the commands of daily use in full, and the others by name. */
function overview(commands: Command[]): string {
  const section = (heading: string, rows: string[][]): string => `${heading}\n${indent(table(rows))}\n`;
  const daily = DAILY.flatMap((name) => commands.filter((command) => command.name === name));
  const summaries = daily.map((command) => [usageOf(command), command.summary]);
  const rest = CATALOG.filter(({ name }) => !DAILY.includes(name));
  const others = [...new Set(rest.map(({ heading }) => heading))].map((heading) => {
    const names = rest
      .filter((entry) => entry.heading === heading)
      .map(({ name }) => name.replace(/ .*/, ''));
    return [heading, [...new Set(names)].join(', ')];
  });
  const options = COMMON_OPTIONS.map((option) => [option.notation, helpOf(option)]);
  return [
    'Usage: session-guard <command> [options]\n',
    section('Daily use:', summaries),
    section('More commands:', others),
    section('Options:', [...options, ['-V, --version', 'print the version']]),
    "For a command's options and examples: session-guard help <command>\n",
  ].join('\n');
}
