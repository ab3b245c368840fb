// Recognises command lines that change no file of a checkout, so that nothing need be recorded around them.
// `only_reads` in hooks/run.sh is the same test. The two must agree, because either may see each hook of a call:
// a start without its end, or an end without its start, would give changes the wrong owner.

/** Programs that write no file and run no other program, whatever their arguments. */
export const READERS: readonly string[] = [
  ...['cat', 'head', 'tail', 'nl', 'wc', 'grep', 'egrep', 'fgrep', 'cut', 'tr', 'jq', 'diff', 'cmp', 'od'],
  ...['ls', 'stat', 'du', 'df', 'cd', 'pwd', 'which', 'basename', 'dirname', 'realpath', 'readlink'],
  ...['echo', 'true', 'false', 'sleep', 'date', 'ps', 'uname', 'whoami'],
];

/** Programs, or `program:subcommand`, that only read unless an argument matches one of `WRITING_ARGUMENTS`. */
export const CHECKED_READERS: readonly string[] = [
  ...['rg', 'find', 'sed', 'sort', 'uniq', 'test', 'printf', 'gh:api'],
  ...[
    'status',
    'diff',
    'log',
    'show',
    'blame',
    'grep',
    'shortlog',
    'describe',
    'branch',
    'remote',
    'rev-parse',
  ]
    .concat('rev-list', 'ls-files', 'ls-tree', 'cat-file', 'merge-base', 'show-ref', 'for-each-ref')
    .map((subcommand) => `git:${subcommand}`),
  ...['pr:view', 'pr:list', 'pr:diff', 'pr:checks', 'issue:view', 'issue:list', 'run:view', 'run:list'].map(
    (subcommand) => `gh:${subcommand}`,
  ),
];

/** Shell patterns for `program:argument`. With `-v`, bash's `test` and `printf` evaluate an array's subscript. */
export const WRITING_ARGUMENTS: readonly string[] = [
  ...[
    'rg:--pre*',
    'rg:--hostname-bin*',
    'find:-delete',
    'find:-exec*',
    'find:-ok*',
    'find:-fp*',
    'find:-fls',
  ],
  ...[
    'sed:-[!n]*',
    'sed:-n?*',
    'sort:-*o*',
    'uniq:[!-]*',
    'uniq:-',
    'uniq:-[!cdu]*',
    'test:-v',
    'printf:-v*',
  ],
  ...['git:--ou*', 'git:--op*', 'git:-O*', 'git:-[!-]*O*'],
];

/** One piece of a line. There is none for an expansion, a comment, a subshell or a redirection to a file. */
const PIECE = new RegExp(
  [
    /(?<blank> 2?>(?:&1|\/dev\/null)(?=[ ;|&\n]|$))/,
    /(?<separator>&&|[;|\n])/,
    /(?<escaped>\\[()| .])/,
    /(?<continuation>\\\n)/,
    /'(?<single>[^']*)'/,
    /"(?<double>(?:[^"\\$`]|\\[^\n]|\$(?=["|]))*)"/,
    /[^\\"'$`<>()#;&|\t\r ]|[ ]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

/** The shim reads no more of a payload than this. */
const LONGEST_COMMAND = 4000;

const POWERSHELL_READER =
  /^(?:get-(?:childitem|content|item|location)|(?:select|sort|measure)-object|select-string|test-path|set-location|gci|gc|dir|ls|cat|cd|pwd)(?:\s|$)/i;

/** Without an expansion, a bracket or a redirection, each command of the line begins after one of these marks. */
function powerShellOnlyReads(command: string): boolean {
  return command.split(/&&|[;|\r\n]/).every((part) => {
    if (/[$`(){}<>&]/.test(part)) return false;
    // The two languages part a program's arguments alike only where there is no quote or backslash.
    return POWERSHELL_READER.test(part.trim()) || (/^[\w ./=:~^-]*$/.test(part) && onlyReads(part));
  });
}

export function onlyReads(command: string, dialect?: 'powershell'): boolean {
  if (dialect) return powerShellOnlyReads(command);
  const outline = command.length <= LONGEST_COMMAND ? outlineOf(command) : undefined;
  return outline?.split(';').every((part) => isReader(part.split(' ').filter(Boolean))) ?? false;
}

/** The line with `;` between its commands, without quotes, and with `%` for text that cannot stand unquoted. */
function outlineOf(command: string): string | undefined {
  let outline = '';
  for (PIECE.lastIndex = 0; PIECE.lastIndex < command.length; ) {
    const piece = PIECE.exec(command);
    if (!piece) return undefined;
    const { blank, separator, escaped, continuation, single, double } = piece.groups ?? {};
    const quoted = single ?? double;
    if (quoted !== undefined) outline += outlineOfQuoted(quoted);
    else if (!continuation) outline += blank ? ' ' : separator ? ';' : escaped ? '%' : piece[0];
  }
  return outline;
}

/** Empty text counts as a glob: both can leave the rest of their word to be an option. */
function outlineOfQuoted(text: string): string {
  if (text === '') return '*';
  if (!/[\\"'$`\n\t\r ;*?[{]/.test(text)) return text;
  return text.startsWith('-') ? '-%' : '%';
}

function isReader([program, ...args]: string[]): boolean {
  if (program === undefined || READERS.includes(program)) return true;
  const [first, second] = program === 'git' ? afterGitOptions(args) : args;
  const names = [program, `${program}:${first}`, `${program}:${first}:${second}`];
  if (program.includes(':') || !names.some((name) => CHECKED_READERS.includes(name))) return false;
  // Any other script for sed may hold a command that writes.
  if (program === 'sed' && !(first === '-n' && /^[\d,]*p$/.test(second ?? ''))) return false;
  const writing = WRITING_ARGUMENTS.filter((pattern) => pattern.startsWith(`${program}:`)).map(asExpression);
  return !args.some((arg) => mayHideOption(arg) || writing.some((test) => test.test(`${program}:${arg}`)));
}

function afterGitOptions(args: string[]): string[] {
  const [option, folder = '*'] = args;
  if (option === '--no-pager') return afterGitOptions(args.slice(1));
  return option === '-C' && !/[*?[{]/.test(folder) ? afterGitOptions(args.slice(2)) : args;
}

function mayHideOption(word: string): boolean {
  return /^[*?[{]|^-[^=]*[*?[{%]/.test(word);
}

function asExpression(pattern: string): RegExp {
  return new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*').replaceAll('[!', '[^')}$`, 's');
}
