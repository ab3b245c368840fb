import { Scanner, Unreadable } from './scanner.js';
import {
  type Argument,
  bareWord,
  type Command,
  KEYWORD,
  onlyPart,
  type Part,
  type Script,
  type Statement,
  type Word,
} from './syntax.js';

const BLANK = /[^\S\r\n]+|`\r?\n|<#.*?(?:#>|$)|#[^\r\n]*/sy;
const LINE_BREAKS = /[\r\n]+/y;
const COMMAND_END = /[\r\n;|&)}]|$/y;
const ASSIGNMENT = /(?:\[[\w.[\]]{1,64}\] *)?\$\{?([\w:]+)\}?[ \t]*([-+*/]?=|(?<=\s)in(?=\s))/iy;
const NEXT_CLAUSE = /(?:else|elseif|catch|finally)(?![\w-])/iy;
const VARIABLE = /\$(?:\{([^}]{1,256})\}|((?:\w+:(?=\w))?\w+|[?$^]))/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0', e: '\x1b' };

const quoted = (text: string): Part => ({ type: 'text', text, quoted: true });

/** The statements of a script, up to the first that cannot be read. */
export function parsePowerShell(source: string): Script {
  const script: Script = [];
  try {
    readStatements(new Scanner(source), /$/y, script);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
  }
  return script;
}

function readStatements(scanner: Scanner, closing: RegExp, script: Script = []): Script {
  for (;;) {
    skipLines(scanner);
    if (scanner.take(/;/y)) continue;
    if (scanner.take(closing)) return script;
    const after = scanner.take(/&&|\|\|/y)?.[0];
    script.push({ after, ...readStatement(scanner) });
  }
}

function readStatement(scanner: Scanner): Statement {
  skipLines(scanner);
  const [, name, operator = ''] = scanner.take(ASSIGNMENT) ?? [];
  const pipeline: Command[] = [];
  do {
    skipLines(scanner);
    pipeline.push(readCommand(scanner, pipeline.length === 0));
    // This `&` starts a background job.
    if (scanner.take(/&(?=[ \t]*(?:[\r\n;)}]|$))/y)) break;
    skipLines(scanner);
  } while (scanner.take(/\|(?!\|)/y));
  return { assigns: name ? { name, operator: operator.toLowerCase() } : undefined, pipeline };
}

function readCommand(scanner: Scanner, isFirst: boolean): Command {
  const command: Command = { called: Boolean(scanner.take(/&(?!&)|\.(?=[\s{])/y)), args: [], redirects: [] };
  skipBlanks(scanner);
  command.args.push(readArgument(scanner));
  if (isFirst && KEYWORD.test(bareWord(command.args[0]) ?? '')) readClauses(scanner, command.args);
  else readArguments(scanner, command);
  return command;
}

function readArguments(scanner: Scanner, { args, redirects }: Command): void {
  for (skipBlanks(scanner); !scanner.sees(COMMAND_END); skipBlanks(scanner)) {
    if (scanner.take(/[1-6*]>&[12]/y)) continue;
    const [, stream = '1', operator] = scanner.take(/([1-6*])?(>>?)/y) ?? [];
    skipBlanks(scanner);
    const takesOutput = '1*'.includes(stream);
    if (operator) redirects.push({ takesOutput, append: operator === '>>', target: readWord(scanner) });
    else args.push(readArgument(scanner));
  }
}

/** A keyword's statement may span lines, and ends with its last block. */
function readClauses(scanner: Scanner, args: Argument[]): void {
  do {
    skipLines(scanner);
    args.push(readArgument(scanner));
    skipLines(scanner);
  } while (onlyPart(args.at(-1))?.type !== 'block' || scanner.sees(NEXT_CLAUSE));
  if (bareWord(args[0]) === 'do' && scanner.take(/(?:while|until)\s*/iy)) args.push(readArgument(scanner));
}

function readArgument(scanner: Scanner): Argument {
  scanner.take(/,\s*/y);
  const words = [readWord(scanner)];
  while (scanner.take(/[ \t]*,/y)) {
    skipLines(scanner);
    words.push(readWord(scanner));
  }
  return words;
}

function skipBlanks(scanner: Scanner): void {
  while (scanner.take(BLANK));
}

function skipLines(scanner: Scanner): void {
  while (scanner.take(BLANK) ?? scanner.take(LINE_BREAKS));
}

/** One word. A string or a bracket at its start is the whole word: `"a"b` is two, and `a"b"` is one. */
function readWord(scanner: Scanner): Word {
  if (scanner.take(/@?\{/y))
    return [{ type: 'block', script: scanner.nested(() => readStatements(scanner, /\}/y)) }];
  const whole: Word | undefined = scanner.take(/[$@]?\(/y) ? [readGroup(scanner)] : readString(scanner);
  if (whole) return withMembers(whole, scanner);
  // A splat stands for any arguments at all.
  if (scanner.take(/@\w+(?![^\s;|)}])/y)) return [{ type: 'member', of: [] }];

  const word: Word = [];
  const variable = readVariable(scanner);
  if (variable && scanner.sees(/\.\w|\[|>/y)) return withMembers([variable], scanner);
  if (variable) word.push(variable);
  while (!scanner.ended && !scanner.sees(/[\s;,|&(){}]|`\r?\n/y)) {
    const parts = readString(scanner) ?? readExpansion(scanner);
    const text = parts ? '' : scanner.expect(/[^\s;,|&(){}'"`$]+|./y)[0];
    word.push(...(parts ?? [{ type: 'text', text, quoted: false } as const]));
  }
  if (word.length === 0) throw new Unreadable();
  return word;
}

/** The rest of a `(…)` whose opening bracket has been taken. */
function readGroup(scanner: Scanner): Part {
  return { type: 'group', script: scanner.nested(() => readStatements(scanner, /\)/y)) };
}

function withMembers(word: Word, scanner: Scanner): Word {
  const member = scanner.take(/\.(\w+)(\()?|\[[^\]\n]{0,256}\]/y);
  if (!member) return word;
  const [, name, isCall] = member;
  const of: Word = isCall ? [...word, readGroup(scanner)] : word;
  return scanner.nested(() =>
    withMembers([{ type: 'member', of, name: isCall ? undefined : name }], scanner),
  );
}

function readString(scanner: Scanner): Word | undefined {
  if (scanner.take(/@'[ \t]*(?=\r?\n)/y)) {
    return [quoted((scanner.expect(/(.*?)\r?\n'@/sy)[1] ?? '').replace(/^\r?\n/, ''))];
  }
  if (scanner.take(/@"[ \t]*\r?\n"@/y)) return [quoted('')];
  if (scanner.take(/@"[ \t]*\r?\n/y)) {
    return readExpanding(scanner, /\r?\n"@/y, /([^`$\r\n]+|.)/sy);
  }
  if (scanner.take(/"/y)) return readExpanding(scanner, /"(?!")/y, /"?([^`$"]+|.)/sy);
  if (!scanner.take(/'/y)) return undefined;
  return [quoted((scanner.expect(/([^']*(?:''[^']*)*)'/y)[1] ?? '').replaceAll("''", "'"))];
}

function readExpanding(scanner: Scanner, closing: RegExp, plain: RegExp): Word {
  const word = [quoted('')];
  while (!scanner.take(closing)) {
    word.push(...(readExpansion(scanner) ?? [quoted(scanner.expect(plain)[1] ?? '')]));
  }
  return word;
}

function readExpansion(scanner: Scanner): Word | undefined {
  const escaped = scanner.take(/`(.)/sy)?.[1];
  if (escaped !== undefined) return [quoted(ESCAPES[escaped] ?? escaped)];
  if (scanner.take(/\$\(/y)) return [readGroup(scanner)];
  const variable = readVariable(scanner);
  return variable && [variable];
}

function readVariable(scanner: Scanner): Part | undefined {
  const match = scanner.take(VARIABLE);
  return match && { type: 'variable', name: match[1] ?? match[2] ?? '' };
}
