import { type Scanner, Unreadable } from './scanner.js';
import type { Part, Script, Word } from './syntax.js';

/** Reads statements up to a closing bracket, and takes that too. */
type ReadScript = (closing: RegExp) => Script;

const VARIABLE = /\$(?:\{([^}]{1,256})\}|((?:\w+:(?=\w))?\w+|[?$^]))/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0', e: '\x1b' };

const quoted = (text: string): Part => ({ type: 'text', text, quoted: true });

/** One word. A string or a bracket at its start is the whole word: `"a"b` is two, and `a"b"` is one. */
export function readWord(scanner: Scanner, readScript: ReadScript): Word {
  if (scanner.take(/@?\{/y)) return [{ type: 'block', script: readScript(/\}/y) }];
  const whole: Word | undefined = scanner.take(/[$@]?\(/y)
    ? [{ type: 'group', script: readScript(/\)/y) }]
    : readString(scanner, readScript);
  if (whole) return withMembers(whole, scanner, readScript);
  // A splat stands for any arguments at all.
  if (scanner.take(/@\w+(?![^\s;|)}])/y)) return [{ type: 'member', of: [] }];

  const word: Word = [];
  const variable = readVariable(scanner);
  if (variable && scanner.sees(/\.\w|\[|>/y)) return withMembers([variable], scanner, readScript);
  if (variable) word.push(variable);
  while (!scanner.ended && !scanner.sees(/[\s;,|&(){}]|`\r?\n/y)) {
    const parts = readString(scanner, readScript) ?? readExpansion(scanner, readScript);
    const text = parts ? '' : scanner.expect(/[^\s;,|&(){}'"`$]+|./y)[0];
    word.push(...(parts ?? [{ type: 'text', text, quoted: false } as const]));
  }
  if (word.length === 0) throw new Unreadable();
  return word;
}

function withMembers(word: Word, scanner: Scanner, readScript: ReadScript): Word {
  const member = scanner.take(/\.(\w+)(\()?|\[[^\]\n]{0,256}\]/y);
  if (!member) return word;
  const [, name, isCall] = member;
  const of: Word = isCall ? [...word, { type: 'group', script: readScript(/\)/y) }] : word;
  return scanner.nested(() =>
    withMembers([{ type: 'member', of, name: isCall ? undefined : name }], scanner, readScript),
  );
}

function readString(scanner: Scanner, readScript: ReadScript): Word | undefined {
  if (scanner.take(/@'[ \t]*(?=\r?\n)/y)) {
    return [quoted((scanner.expect(/(.*?)\r?\n'@/sy)[1] ?? '').replace(/^\r?\n/, ''))];
  }
  if (scanner.take(/@"[ \t]*\r?\n"@/y)) return [quoted('')];
  if (scanner.take(/@"[ \t]*\r?\n/y)) {
    return readExpanding(scanner, readScript, /\r?\n"@/y, /([^`$\r\n]+|.)/sy);
  }
  if (scanner.take(/"/y)) return readExpanding(scanner, readScript, /"(?!")/y, /"?([^`$"]+|.)/sy);
  if (!scanner.take(/'/y)) return undefined;
  return [quoted((scanner.expect(/([^']*(?:''[^']*)*)'/y)[1] ?? '').replaceAll("''", "'"))];
}

function readExpanding(scanner: Scanner, readScript: ReadScript, closing: RegExp, plain: RegExp): Word {
  const word = [quoted('')];
  while (!scanner.take(closing)) {
    word.push(...(readExpansion(scanner, readScript) ?? [quoted(scanner.expect(plain)[1] ?? '')]));
  }
  return word;
}

function readExpansion(scanner: Scanner, readScript: ReadScript): Word | undefined {
  const escaped = scanner.take(/`(.)/sy)?.[1];
  if (escaped !== undefined) return [quoted(ESCAPES[escaped] ?? escaped)];
  if (scanner.take(/\$\(/y)) return [{ type: 'group', script: readScript(/\)/y) }];
  const variable = readVariable(scanner);
  return variable && [variable];
}

function readVariable(scanner: Scanner): Part | undefined {
  const match = scanner.take(VARIABLE);
  return match && { type: 'variable', name: match[1] ?? match[2] ?? '' };
}
