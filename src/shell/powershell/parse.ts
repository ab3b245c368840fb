import { readWord } from './parse-words.js';
import { Scanner, Unreadable } from './scanner.js';
import {
  type Argument,
  bareWord,
  type Command,
  KEYWORD,
  onlyPart,
  type Script,
  type Statement,
  type Word,
} from './syntax.js';

const BLANK = /[^\S\r\n]+|`\r?\n|<#.*?(?:#>|$)|#[^\r\n]*/sy;
const LINE_BREAKS = /[\r\n]+/y;
const COMMAND_END = /[\r\n;|&)}]|$/y;
const ASSIGNMENT = /(?:\[[\w.[\]]{1,64}\] *)?\$\{?([\w:]+)\}?[ \t]*([-+*/]?=|(?<=\s)in(?=\s))/iy;
const NEXT_CLAUSE = /(?:else|elseif|catch|finally)(?![\w-])/iy;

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
    if (!operator) args.push(readArgument(scanner));
    else
      redirects.push({
        takesOutput: '1*'.includes(stream),
        append: operator === '>>',
        target: word(scanner),
      });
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
  const words = [word(scanner)];
  while (scanner.take(/[ \t]*,/y)) {
    skipLines(scanner);
    words.push(word(scanner));
  }
  return words;
}

function word(scanner: Scanner): Word {
  return readWord(scanner, (closing) => scanner.nested(() => readStatements(scanner, closing)));
}

function skipBlanks(scanner: Scanner): void {
  while (scanner.take(BLANK));
}

function skipLines(scanner: Scanner): void {
  while (scanner.take(BLANK) ?? scanner.take(LINE_BREAKS));
}
