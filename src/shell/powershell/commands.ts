import path from 'node:path';
import { runProgram } from '../command.js';
import { expandGlob } from '../glob.js';
import { hasWildcard } from '../pattern.js';
import { exactText } from '../result.js';
import type { Shell } from '../shell.js';
import { FRESH, isKnown, UNKNOWN } from '../unknown.js';
import { bind, type Cmdlet, type CmdletCall, cmdlet } from './cmdlet.js';
import { CONTENT_CMDLETS } from './content.js';
import { ITEM_CMDLETS } from './items.js';
import { LOCATION_CMDLETS } from './locations.js';
import { NO_OUTPUT, type Outcome, outcomeOf, printedText, UNKNOWN_OUTCOME } from './outcome.js';
import { filePath, ON_WINDOWS } from './paths.js';
import type { Value } from './values.js';

const CMDLETS: Cmdlet[] = [
  ...ITEM_CMDLETS,
  ...CONTENT_CMDLETS,
  ...LOCATION_CMDLETS,
  cmdlet('invoke-expression|iex command', 'command=', ({ parameters, input, shell }) =>
    runText((parameters.get('command') ?? input?.values ?? []).join('\n'), shell),
  ),
  cmdlet(
    'start-process|saps|start filepath argumentlist',
    'filepath|path= argumentlist|args= workingdirectory= windowstyle= nonewwindow|nnw passthru wait',
    startProcess,
  ),
];

const BY_NAME = new Map(CMDLETS.flatMap((known) => known.names.map((name) => [name, known])));

/** Runs a cmdlet, or hands a program to the same analysis as a Bash command's. */
export function runNamed(typed: string, args: Value[], shell: Shell, input?: Outcome): Outcome {
  const name = typed.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, '');
  if (/^(?:write-output|echo|write)$/.test(name)) return echo(args, input);
  if (/^(?:get-date|get-random|new-guid)$/.test(name)) return outcomeOf(FRESH);
  if (/^(?:write-(?:host|warning|verbose)|out-null)$/.test(name)) return NO_OUTPUT;
  const known = BY_NAME.get(name);
  const parameters = known && bind(args, known);
  if (parameters?.has('whatif')) return NO_OUTPUT;
  if (parameters) return known.run({ name, parameters, shell, input }) ?? NO_OUTPUT;
  // Outside Windows `rm`, `mv` and the like are the system's programs, so `rm -rf` is read as one.
  const words = args.flatMap((arg) => nativeArguments(arg, shell));
  return runNative(typed, words, shell, input);
}

function echo(args: Value[], input?: Outcome): Outcome {
  if (args.some(({ bare, items }) => bare && items[0]?.startsWith('-'))) return UNKNOWN_OUTCOME;
  return input ?? { ok: true, values: args.flatMap(({ items }) => items) };
}

function runText(script: string, shell: Shell): Outcome {
  shell.analysis.runPowerShell?.(script, shell);
  return UNKNOWN_OUTCOME;
}

function startProcess({ parameters: { get }, shell }: CmdletCall): void {
  const words = (get('argumentlist') ?? []).join(' ').match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
  const scope = shell.fork(filePath(get('workingdirectory')?.[0] ?? '.', shell));
  const args = words.map((word) => word.replaceAll('"', ''));
  runNative(get('filepath')?.[0] ?? UNKNOWN, args, scope);
}

function nativeArguments({ items, bare }: Value, shell: Shell): string[] {
  if (!bare) return items;
  const text = items.join(',');
  if (text === '--%') return [];
  const word = text.startsWith('~') ? filePath(text, shell) : text;
  const isExpanded = !ON_WINDOWS && hasWildcard(word) && isKnown(shell.resolve(word));
  const matches = isExpanded ? expandGlob(word, shell).map((match) => match.replace(/^-/, './-')) : [];
  return matches.length > 0 ? matches : [word];
}

function runNative(typed: string, args: string[], shell: Shell, input?: Outcome): Outcome {
  const file = filePath(typed, shell);
  const name = path.posix.basename(file);
  const program =
    file.slice(0, file.length - name.length) + name.toLowerCase().replace(/\.(?:exe|cmd|bat|ps1)$/, '');
  const scope = Object.assign(shell.fork(), { stdin: { stream: input ? printedText(input) : UNKNOWN } });
  const script = /\.ps1$/i.test(name) ? shell.contentOf(file) : UNKNOWN;
  if (script !== UNKNOWN) return runText(script, scope);
  // A word with a space in it may be a script for another shell, whose backslashes are escapes.
  const words = args.map((word) =>
    /\s/.test(word) && !shell.kindOf(filePath(word, shell)) ? word : word.replaceAll('\\', '/'),
  );
  const { ok, output } = runProgram([program, ...words], scope, new Set());
  const text = exactText(output);
  return { ok, values: text === '' ? [] : text.replace(/\n$/, '').split('\n') };
}
