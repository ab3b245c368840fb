import {
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { messageOf, newerFormatError } from './errors.js';
import { isObject, type JsonObject, truncateDepth } from './json.js';

/** The guard writes nothing near this depth, so a file that passes it is damaged. */
const MAX_LEVELS = 100;
const TOO_DEEP = `it is nested more than ${MAX_LEVELS} levels deep`;

const MISTAKES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'a word lacks its double quotes',
  InvalidEscapeCharacter: 'a backslash is not doubled',
  PropertyNameExpected: 'a key is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'more follows the end of the JSON',
  UnexpectedEndOfComment: 'a comment is not closed',
  UnexpectedEndOfString: 'a string is not closed',
};

/**
 * The syntax tree of JSON that may have comments and trailing commas. Undefined if the text holds only white space
 * and comments. Throws a `SyntaxError` that names the first mistake and its line.
 */
export function parseJsonTree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return root;
  const line = text.slice(0, error.offset).split('\n').length;
  throw new SyntaxError(
    `${MISTAKES[printParseErrorCode(error.error)] ?? 'something is out of place'} on line ${line}`,
  );
}

/**
 * The object in a file that people may have edited, and so may have comments and trailing commas.
 * Throws an error that says what is wrong with it. A file with no value is such an error, unless `ifEmpty` is given.
 */
export function parseStored(text: string, ifEmpty?: JsonObject): JsonObject {
  const value = parseValue(text, ifEmpty);
  if (!isObject(value)) throw new Error('it does not hold a JSON object');
  // Each level takes two brackets, so most texts are too short to need the walk.
  if (text.length > 2 * MAX_LEVELS && truncateDepth(value, MAX_LEVELS)) throw new Error(TOO_DEEP);
  return value;
}

function parseValue(text: string, ifEmpty: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Nearly every file is strict JSON, which the built-in parser reads many times faster.
  }
  try {
    const root = parseJsonTree(text);
    // The clone turns the parser's objects, which have no prototype, into ordinary ones.
    return root ? structuredClone(getNodeValue(root)) : ifEmpty;
  } catch (error) {
    throw new Error(error instanceof RangeError ? TOO_DEEP : `it is not valid JSON: ${messageOf(error)}`);
  }
}

export function countComments(text: string): number {
  let count = 0;
  visit(text, { onComment: () => void count++ });
  return count;
}

export function isNewerFormat(found: unknown, known: number): boolean {
  return (typeof found === 'number' || typeof found === 'string') && Number(found) > known;
}

/** Throws if a later version wrote `file`, which this one could misread or damage. */
export function refuseNewerFormat(file: string, found: unknown, known: number): void {
  if (isNewerFormat(found, known)) throw newerFormatError(file, found, known);
}
