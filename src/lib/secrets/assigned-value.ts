// Decides whether the value assigned to a name is a secret, and where it ends.
import {
  echoesName,
  isExpression,
  isKeyword,
  isLabel,
  isPlaceholder,
  isPlausibleSecret,
  isProse,
  looksGenerated,
  looksRandom,
} from './literals.js';
import { isUpperCase, type SecretKind } from './names.js';
import { lineAfter, type Source, type Span } from './source.js';
import { blockUnder, opensQuote, quotedAt, restOfLine, wordAt, wordLength } from './values.js';

/** `NAME=value`, `name: value`, `name = value`, `--name value` and `<name>value</name>`. */
export type Syntax = 'word' | 'mapping' | 'code' | 'argument' | 'element';

export interface Assignment {
  name: string;
  /** What precedes the name on its line. */
  prefix: string;
  kind: SecretKind;
  syntax: Syntax;
  /** Where the value, or its opening quote, begins. */
  start: number;
}

/** Before a name that begins its line: indentation, a bullet, a line number, or the quote of a JSON string. */
const LINE_START = /^(?:[\s>*+`-]|\d{1,6}[.:\u2192\t]){0,80}$|":\s?"$/;
const DECLARED =
  /\b(?:const|let|var|val|final|readonly|private|public|static|mut|[Ss]tring|if|return) \$?$|(?:\$|->|@)$/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*[!?]?$/;

export function assignedValue(source: Source, assignment: Assignment): Span | undefined {
  return literalValue(source, assignment) ?? generatedValue(source, assignment);
}

/** A generated password may hold any punctuation, so it ends only at white space or a quote. */
function generatedValue(source: Source, { start, kind, syntax }: Assignment): Span | undefined {
  if (kind === 'possible' || syntax === 'element') return undefined;
  const [, quote = '', word = ''] = /^(\\{0,7}["'`])?([^\s"'`\\]*)/.exec(lineAfter(source.view, start)) ?? [];
  return looksGenerated(word) ? wordAt(source, start + quote.length, word.length) : undefined;
}

function literalValue(source: Source, assignment: Assignment): Span | undefined {
  const { start, syntax, kind } = assignment;
  const line = lineAfter(source.view, start);
  if (syntax === 'element') {
    const length = line.indexOf('</');
    return length > 0 && !line.startsWith('<') && isLiteral(line.slice(0, length), assignment)
      ? { start, end: start + length }
      : undefined;
  }
  if (opensQuote(source.text, start)) return quotedValue(source, assignment);
  if (syntax === 'mapping' && /^(?:[|>][+-]?)?\s*$/.test(line)) return blockValue(source, assignment, line);
  const inQuery = /[?&]$/.test(assignment.prefix) || !isUpperCase(assignment.name);
  const word = line.slice(0, wordLength(line, syntax === 'word' && inQuery));
  if (isPlaceholder(word) || /^<[\w -]+>(?!\w)/.test(line) || isKeyword(word)) return undefined;
  if (isCode(word, line, assignment)) return undefined;
  const more = line
    .slice(word.length)
    .replace(/\s(?:#|\/\/).*/, '')
    .trim();
  if (isPhrase(word, more, assignment)) return restOfLine(source, start);
  const isVariable = syntax === 'word' && kind === 'key' && isUpperCase(assignment.name) && word.length >= 6;
  if (!isPlausibleSecret(word.replace(/\.$/, ''), isVariable ? 'password' : kind)) return undefined;
  if (!looksRandom(word) && !isPlainSecret(word, more, assignment)) return undefined;
  const glued = isEnvLine(assignment) ? /^[,;][^\s"'`\\]+/.exec(line.slice(word.length))?.[0] : undefined;
  return wordAt(source, start, word.length + (glued?.length ?? 0));
}

/** `NAME=value` at the start of a line, as in a `.env` file, where `,` and `;` are part of the value. */
function isEnvLine({ name, prefix, syntax }: Assignment): boolean {
  return syntax === 'word' && isUpperCase(name) && LINE_START.test(prefix.replace(/export $/, ''));
}

function isLiteral(value: string, { name, kind }: Assignment): boolean {
  return isPlausibleSecret(value, kind) && !isLabel(value, name);
}

function quotedValue(source: Source, assignment: Assignment): Span | undefined {
  const quoted = quotedAt(source, assignment.start);
  if (!quoted) return undefined;
  const value = lineAfter(source.view.slice(quoted.start, quoted.end).trimStart(), 0);
  // In a shell, backticks run a command, and single quotes keep a `$` from beginning a variable.
  if (quoted.quote === '`' && assignment.syntax === 'word' && value.includes(' ')) return undefined;
  const isDollarLiteral =
    quoted.quote === "'" && /^\$[a-z]/.test(value) && (looksRandom(value) || isEnvLine(assignment));
  const literal = isDollarLiteral ? value.slice(1) : value;
  // A shell joins a string to the word that touches it.
  const glued =
    assignment.syntax === 'word' && /^\\?["'][a-z\d]/i.exec(lineAfter(source.view, quoted.end))?.[0];
  if (glued && isLiteral(literal, assignment)) {
    const from = quoted.end + glued.length - 1;
    return {
      start: assignment.start,
      end: wordAt(source, from, wordLength(lineAfter(source.view, from))).end,
    };
  }
  // A scheme stays readable, and what follows it has a rule of its own.
  return isLiteral(literal, assignment) && !/^(?:Bearer|Basic) /.test(value) ? quoted : undefined;
}

/** YAML's block after `|` or `>`, or one word on the next line. */
function blockValue(source: Source, { start, kind }: Assignment, indicator: string): Span | undefined {
  const next = lineAfter(
    source.view,
    start + indicator.length + (source.view[start + indicator.length] === '\r' ? 2 : 1),
  ).trim();
  const secret = indicator.trim()
    ? kind !== 'possible' && !isPlaceholder(next)
    : isPlausibleSecret(next, 'possible') && !/[:(,;]/.test(next) && !isExpression(next, next);
  return secret ? blockUnder(source, start) : undefined;
}

function isCode(word: string, line: string, { name, prefix, syntax }: Assignment): boolean {
  if (syntax === 'argument')
    return (
      /^(?:id|type)=|^[A-Z_]{2,12}$|^[)\]}]|^\[[a-zA-Z]/.test(word) ||
      (!looksRandom(word) && isExpression(word, line))
    );
  // An environment variable's value is a literal, so only unmistakable code is exempt there.
  if (syntax === 'word' && isUpperCase(name)) return /^(?:process\.env|os\.|[\w.]+[([]["'\\)])/.test(line);
  if (isExpression(word, line)) return true;
  if (!IDENTIFIER.test(word)) return false;
  return DECLARED.test(prefix) || /^(?:self|this)\./.test(name) || echoesName(word, name);
}

/** Several words that fill a line of YAML or of an INI file. */
function isPhrase(word: string, more: string, { name, prefix, kind, syntax }: Assignment): boolean {
  if (kind !== 'password' || !LINE_START.test(prefix) || (syntax !== 'mapping' && syntax !== 'code'))
    return false;
  if (!/^[\p{L}\d]/u.test(more) || /[:=(){}|"'`]|[,;.]$/.test(more)) return false;
  if (looksRandom(word)) return !isProse(more);
  // A capital begins a sentence, and `password: user password` is documentation.
  const described =
    /^[A-Z][a-z]/.test(name) || /^[A-Z][a-z]/.test(word) || /pass(?:word|phrase)|secret/i.test(more);
  return !isProse(`${word} ${more}`) && (isUpperCase(name) || !described);
}

/**
 * Whether an ordinary-looking word is a secret. It is only in a position where it cannot be a variable or part of a
 * sentence.
 */
function isPlainSecret(word: string, more: string, { name, prefix, kind, syntax }: Assignment): boolean {
  if (isProse(word) && !word.includes('.')) return false;
  if (/^\d+$/.test(word)) return word.length >= 4;
  if (syntax === 'argument')
    return !isProse(more.split(' ', 2).join(' ')) || (word.length >= 8 && !/(?:[^s]s|ed|ing)$/.test(word));
  // Not an argument of a call, as in `connect(password=chosen)`.
  if (syntax === 'word')
    return isUpperCase(name) || !(/[(,] ?$/.test(prefix) || /^(?:[)}]|,(?!\w))/.test(more));
  // Few words of a sentence are this long.
  if (syntax === 'mapping' && /^[a-z]+$/.test(word) && word.length >= (isUpperCase(name) ? 12 : 16))
    return true;
  if (syntax === 'mapping' && isUpperCase(name) && /^[\w-]+[:=]/.test(more)) return true;
  const endsLine = more === '' || /^\\?["'`]/.test(more);
  if (!endsLine || (word.endsWith('.') && !isUpperCase(name))) return false;
  if (syntax === 'code')
    return (
      LINE_START.test(prefix) && !/_|[a-z][A-Z]/.test(word) && (kind === 'password' || word.length >= 12)
    );
  if (isUpperCase(name) || word.length >= 16) return true;
  if (kind === 'password') return LINE_START.test(prefix) || word.length >= 8;
  const fillsLine = LINE_START.test(prefix) && (name === 'pass' || word.length >= 12);
  return (fillsLine || /[_-]/.test(name)) && !/[a-z][A-Z]/.test(word);
}
