import os from 'node:os';
import { openGuard } from '../../agents/guard.js';
import { oneLine, printable } from '../../lib/text.js';
import { peekActive } from '../../sessions/active.js';
import { allSessionFolders, listArtifacts } from '../../sessions/store.js';
import { CATALOG, GROUPS, loadCommand } from '../catalog.js';
import type { Command } from '../define.js';
import { option } from '../fields.js';
import { COMMON_FIELDS, type Parameter, syntaxOf } from './syntax.js';
import type { Io } from './terminal.js';

interface Candidate {
  value: string;
  description?: string;
}

/** Where the cursor is in the command line, going by the words before it. */
interface Position {
  /** The words of the command's name so far. */
  name: string[];
  command?: Command;
  argumentsGiven: number;
  /** The option whose value comes next. */
  awaiting?: Parameter;
  directory?: string;
}

const FILE_PLACEHOLDERS = /^(dir|file|path|dest|glob|command|backup)$/;
const help = option('--help', 'show help');

/**
 * Prints a line for each way to complete the last word: the value, a tab and a description.
 * Returns exit code 1 to tell the shell to complete file names instead.
 */
export async function printCompletions(words: string[], io: Io): Promise<number> {
  const before = words.slice(0, -1).flatMap(splitOption);
  const last = splitOption(words.at(-1) ?? '');
  // Bash ends a word at `=` and keeps what is before it. The others replace all of `--option=value`.
  const prefix = last.slice(0, -1).join('');
  const typed = last.at(-1)?.replace(/^=$/, '') ?? '';
  const candidates = await candidatesAt(await positionAfter([...before, ...last.slice(0, -1)]), typed, io);
  if (!candidates) return 1;
  const safe = candidates.filter(({ value }) => printable(value) === value && !/[\t\n]/.test(value));
  const lines = matching(safe, typed).map(
    ({ value, description = '' }) => `${prefix}${value}\t${oneLine(description)}\n`,
  );
  io.stdout.write(lines.join(''));
  return 0;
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

async function positionAfter(words: string[]): Promise<Position> {
  const position: Position = { name: [], argumentsGiven: 0 };
  for (const word of words) {
    const { awaiting, command } = position;
    if (awaiting && word === '=') continue;
    position.awaiting = undefined;
    if (awaiting) {
      if (awaiting.key === 'directory') position.directory = word;
    } else if (word.startsWith('-')) {
      position.awaiting = optionsOf(command).find(
        ({ names, notation }) => names.includes(word) && notation.endsWith('>'),
      );
    } else if (command) position.argumentsGiven++;
    else if (word !== 'help') {
      position.name.push(word);
      position.command = await loadCommand(position.name);
    }
  }
  return position;
}

function optionsOf(command: Command | undefined): Parameter[] {
  return syntaxOf({ ...command?.fields, ...COMMON_FIELDS, help }).options;
}

/** Undefined where a file name is wanted. */
async function candidatesAt(position: Position, typed: string, io: Io): Promise<Candidate[] | undefined> {
  const { name, awaiting, command, argumentsGiven, directory } = position;
  if (awaiting) return valuesFor(awaiting, directory, io);
  if (command?.passThrough && argumentsGiven > 0) return undefined;
  if (typed.startsWith('-'))
    return optionsOf(command).flatMap(({ names, description }) =>
      names.map((value) => ({ value, description })),
    );
  if (!command) return commandsAfter(name, typed);
  const all = syntaxOf(command.fields).arguments;
  const argument = all[argumentsGiven] ?? all.find(({ notation }) => notation.includes('...'));
  return argument ? valuesFor(argument, directory, io) : [];
}

/** The words that can continue a command's name. Only the commands that may match are loaded, for their summaries. */
async function commandsAfter(start: string[], typed: string): Promise<Candidate[]> {
  const summaries = new Map<string, string | undefined>();
  for (const { name } of CATALOG) {
    const words = name.split(' ');
    const next = words[start.length];
    if (next?.includes(typed) && start.every((word, index) => word === words[index]))
      summaries.set(next, (GROUPS[next] ?? (await loadCommand(words)))?.summary);
  }
  return [...summaries].map(([value, description]) => ({ value, description }));
}

function valuesFor(
  { placeholder = '', choices }: Parameter,
  directory: string | undefined,
  io: Io,
): Candidate[] | undefined {
  if (!choices && FILE_PLACEHOLDERS.test(placeholder)) return undefined;
  return (choices ?? workspaceValues(placeholder, directory, io)).map((value) => ({ value }));
}

function workspaceValues(placeholder: string, directory: string | undefined, io: Io): string[] {
  try {
    const expanded = directory?.replace(/^~(?=\/|$)/, () => io.env.HOME ?? os.homedir());
    const guard = openGuard({ directory: expanded, cwd: io.cwd, env: io.env });
    if (placeholder === 'id') return allSessionFolders(guard.workspace).map(({ id }) => id);
    const active = placeholder === 'artifact' ? peekActive(guard).active : undefined;
    return active ? listArtifacts(active) : [];
  } catch {
    // An error would land in the middle of the line being typed. The command itself will report it.
    return [];
  }
}
