// Recognises command lines that change no file of a checkout, so that nothing need be recorded around them.
// It looks at the syntax tree alone, and not at the simulated disk, since the hooks before and after a command must
// agree: a start without its end, or an end without its start, would give changes the wrong owner.
import { type Command, parse, type Redirection, type Statement, type Word, type WordPart } from 'unbash';
import { BOUNDS } from './bounds.js';
import { isKnown, UNKNOWN } from './unknown.js';

/** Programs that write no file and run no other program, whatever their arguments. */
const READERS = new Set([
  ...['cat', 'head', 'tail', 'nl', 'wc', 'grep', 'egrep', 'fgrep', 'cut', 'tr', 'jq', 'diff', 'cmp', 'od'],
  ...['ls', 'stat', 'du', 'df', 'cd', 'pwd', 'which', 'basename', 'dirname', 'realpath', 'readlink'],
  ...['echo', 'true', 'false', 'sleep', 'date', 'ps', 'uname', 'whoami'],
]);

const GIT_READERS = new Set([
  ...['status', 'diff', 'log', 'show', 'blame', 'grep', 'shortlog', 'describe', 'branch', 'remote'],
  ...['rev-parse', 'rev-list', 'ls-files', 'ls-tree', 'cat-file', 'merge-base', 'show-ref', 'for-each-ref'],
]);

const lacks = (pattern: RegExp) => (args: string[]) => !args.some((arg) => pattern.test(arg));

/** Programs that only read if their arguments pass a test. */
const CHECKED_READERS = new Map<string, (args: string[]) => boolean>([
  ['rg', lacks(/^--(pre|hostname-bin)/)],
  ['find', lacks(/^-(delete|exec|ok|fp|fls)/)],
  ['sort', lacks(/^-.*o/)],
  // A second operand would be its output.
  ['uniq', (args) => args.every((arg) => /^-[cdu]/.test(arg))],
  // With `-v`, bash evaluates an array's subscript, which may hold a command.
  ['test', lacks(/^-v$/)],
  ['printf', lacks(/^-v/)],
  // Any other script may hold a command that writes.
  ['sed', ([flag, script = '', ...rest]) => flag === '-n' && /^[\d,]*p$/.test(script) && lacks(/^-./)(rest)],
  ['gh', (args) => /^(api|pr (view|list|diff|checks)|(issue|run) (view|list))( |$)/.test(args.join(' '))],
  ['git', gitOnlyReads],
]);

const POWERSHELL_READER =
  /^(?:get-(?:childitem|content|item|location)|(?:select|sort|measure)-object|select-string|test-path|set-location|gci|gc|dir|ls|cat|cd|pwd)(?:\s|$)/i;

/** Several steps of both hooks of a call ask about the same command. */
let last = { command: '', onlyReads: true };

export function onlyReads(command: string, dialect?: 'powershell'): boolean {
  if (dialect) return powerShellOnlyReads(command);
  if (command !== last.command) last = { command, onlyReads: shellOnlyReads(command) };
  return last.onlyReads;
}

function shellOnlyReads(command: string): boolean {
  // No substitution counts as reading, and the parser's time grows with the depth of one.
  if (command.length > BOUNDS.source || command.split(/[({[]/).length > BOUNDS.nesting * 4) return false;
  const { commands, errors = [] } = parse(command);
  return errors.length === 0 && commands.every(({ command: node, background }) => !background && reads(node));
}

/** Without an expansion, a bracket or a redirection, each command of the line begins after one of these marks. */
function powerShellOnlyReads(command: string): boolean {
  return command.split(/&&|[;|\r\n]/).every((part) => {
    if (/[$`(){}<>&]/.test(part)) return false;
    // The two languages split a program's arguments alike only where there is no quote or backslash.
    return POWERSHELL_READER.test(part.trim()) || (/^[\w ./=:~^-]*$/.test(part) && onlyReads(part));
  });
}

function reads(node: Statement['command']): boolean {
  if (node.type === 'AndOr' || node.type === 'Pipeline') return node.commands.every(reads);
  return node.type === 'Command' && isReader(node);
}

function isReader({ name, prefix, args, redirects }: Command): boolean {
  if (!name || prefix.length > 0 || !redirects.every(opensNoFileToWrite)) return false;
  const [program = '', ...words] = [name, ...args].map((word) =>
    word.type === 'Word' ? textOf(word) : undefined,
  );
  if (!words.every((word) => word !== undefined)) return false;
  if (READERS.has(program)) return true;
  return !words.some(mayHideOption) && (CHECKED_READERS.get(program)?.(words) ?? false);
}

function opensNoFileToWrite(redirect: Redirection): boolean {
  const target = redirect.type === 'Redirect' && redirect.target && textOf(redirect.target);
  if (!target || redirect.type !== 'Redirect') return false;
  if (redirect.operator === '>&') return /^[12]$/.test(target);
  return redirect.operator === '<' || (redirect.operator === '>' && target === '/dev/null');
}

/** The word with `UNKNOWN` for each variable, glob or brace list. Undefined if expanding it may run a command. */
function textOf({ value, parts }: Word): string | undefined {
  return parts ? textOfParts(parts) : value;
}

function textOfParts(parts: readonly WordPart[]): string | undefined {
  const texts = parts.map((part) => {
    if (part.type === 'Literal' || part.type === 'SingleQuoted') return part.value;
    if (part.type === 'DoubleQuoted') return textOfParts(part.parts);
    if (part.type === 'SimpleExpansion') return ` ${UNKNOWN}`;
    const isPattern = part.type === 'Glob' || part.type === 'BraceExpansion';
    return isPattern && !/[$`(]/.test(part.text) ? UNKNOWN : undefined;
  });
  return texts.includes(undefined) ? undefined : texts.join('');
}

/** A pattern at a word's start or in an option's name could spell any option, and a variable may split into words. */
function mayHideOption(word: string): boolean {
  const [name = ''] = word.split('=');
  return word.startsWith(UNKNOWN) || word.includes(` ${UNKNOWN}`) || (name.startsWith('-') && !isKnown(name));
}

function gitOnlyReads(args: string[]): boolean {
  const subcommand = gitSubcommand(args);
  // Deleting a branch changes no file, but may drop commits, which is reported after the command.
  if (subcommand === 'branch' && args.some((arg) => /^(?:-\w*[dD]|--d)/.test(arg))) return false;
  return GIT_READERS.has(subcommand) && lacks(/^--o[up]|^-(?!-).*O/)(args);
}

function gitSubcommand([first = '', ...rest]: string[]): string {
  if (first === '--no-pager') return gitSubcommand(rest);
  return first === '-C' && rest[0] && isKnown(rest[0]) ? gitSubcommand(rest.slice(1)) : first;
}
