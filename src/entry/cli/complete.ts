import os from 'node:os';
import { openGuard } from '../../agents/guard.js';
import { oneLine, printable } from '../../lib/text.js';
import { peekActive } from '../../sessions/active.js';
import { allSessionFolders, listArtifacts } from '../../sessions/store.js';
import { COMMON_OPTIONS, type Command, type CommandSpec, type OptionSpec } from './command.js';
import { COMMANDS } from './commands/index.js';
import { io, state } from './streams.js';

interface Candidate {
  value: string;
  description?: string;
}

/** Where the cursor is in the command line, going by the words before it. */
interface Position {
  /** The commands that may come next. Empty once `command` is known. */
  commands: Command[];
  command?: CommandSpec;
  argumentsGiven: number;
  /** The option whose value comes next. */
  awaiting?: OptionSpec;
  directory?: string;
}

const HELP: OptionSpec = { flags: '--help', description: 'show help' };

/**
 * Prints a line for each way to complete the last word: the value, a tab and a description.
 * Exit code 1 tells the shell to complete file names instead.
 */
export function printCompletions(words: string[]): void {
  const before = words.slice(0, -1).flatMap(splitOption);
  const last = splitOption(words.at(-1) ?? '');
  // Bash ends a word at `=` and keeps what is before it. The others replace all of `--option=value`.
  const prefix = last.slice(0, -1).join('');
  const typed = last.at(-1)?.replace(/^=$/, '') ?? '';
  const candidates = candidatesAt(positionAfter([...before, ...last.slice(0, -1)]), typed);
  if (!candidates) state().exitCode = 1;
  const safe = (candidates ?? []).filter(({ value }) => printable(value) === value && !/[\t\n]/.test(value));
  const lines = matching(safe, typed).map(
    ({ value, description = '' }) => `${prefix}${value}\t${oneLine(description)}\n`,
  );
  io().stdout.write(lines.join(''));
}

/** `--option=value` as the three words that bash makes of it. */
function splitOption(word: string): string[] {
  return /^(--[\w-]+)(=)(.*)$/s.exec(word)?.slice(1) ?? [word];
}

/** Session ids share a prefix, so a substring that matches only one candidate completes too. */
function matching(candidates: Candidate[], typed: string): Candidate[] {
  const byStart = candidates.filter(({ value }) => value.startsWith(typed));
  const byPart = candidates.filter(({ value }) => value.includes(typed));
  return byStart.length === 0 && byPart.length === 1 ? byPart : byStart;
}

function positionAfter(words: string[]): Position {
  const position: Position = { commands: Object.values(COMMANDS).flat(), argumentsGiven: 0 };
  for (const word of words) {
    const { awaiting, commands, command } = position;
    if (awaiting && word === '=') continue;
    position.awaiting = undefined;
    if (awaiting) {
      if (namesOf(awaiting).includes('-C'))
        position.directory = word.replace(/^~(?=\/|$)/, () => io().env.HOME ?? os.homedir());
    } else if (word.startsWith('-')) {
      position.awaiting = optionsOf(command).find(
        (spec) => namesOf(spec).includes(word) && /</.test(spec.flags),
      );
    } else if (command) position.argumentsGiven++;
    else if (word !== 'help') {
      const named = commands.find(({ name }) => name === word);
      position.commands = named && 'subcommands' in named ? named.subcommands : [];
      position.command = named && 'run' in named ? named : undefined;
    }
  }
  return position;
}

function optionsOf(command: CommandSpec | undefined): OptionSpec[] {
  return [...(command?.options ?? []), ...COMMON_OPTIONS, HELP];
}

function namesOf({ flags }: OptionSpec): string[] {
  return flags.split(/[ ,]+/).filter((word) => word.startsWith('-'));
}

/** Undefined where a file name is wanted. */
function candidatesAt(position: Position, typed: string): Candidate[] | undefined {
  const { awaiting, command, commands, argumentsGiven, directory } = position;
  if (awaiting) return valuesFor(awaiting.flags, awaiting.choices, directory);
  if (command?.passThrough && argumentsGiven > 0) return undefined;
  if (typed.startsWith('-')) {
    return optionsOf(command).flatMap((spec) =>
      namesOf(spec).map((value) => ({ value, description: spec.description })),
    );
  }
  if (!command) return commands.map(({ name, summary }) => ({ value: name, description: summary }));
  const placeholders = command.args?.split(' ') ?? [];
  const repeated = placeholders.find((name) => name.includes('...'));
  const placeholder = placeholders[argumentsGiven] ?? repeated ?? '';
  if (argumentsGiven > 0) return valuesFor(placeholder, undefined, directory);
  return valuesFor(command.takesSessionId ? '<id>' : placeholder, command.choices, directory);
}

/** `notation` holds the value's name in commander's notation, which says what kind of value it is. */
function valuesFor(
  notation: string,
  choices: readonly string[] | undefined,
  directory: string | undefined,
): Candidate[] | undefined {
  const kind = /[<[](\w+)/.exec(notation)?.[1] ?? '';
  if (!choices && /^(dir|file|path|dest|glob|command|backup)$/.test(kind)) return undefined;
  return (choices ?? liveValues(kind, directory)).map((value) => ({ value }));
}

function liveValues(kind: string, directory: string | undefined): string[] {
  try {
    const guard = openGuard({ directory, cwd: io().cwd, env: io().env });
    if (kind === 'id') return allSessionFolders(guard.workspace).map(({ id }) => id);
    const active = kind === 'artifact' ? peekActive(guard).active : undefined;
    return active ? listArtifacts(active) : [];
  } catch {
    // An error would land in the middle of the line being typed. The command itself will report it.
    return [];
  }
}
