import { newerFormatError } from './errors.js';
import { isObject, type JsonObject, truncateDepth } from './json.js';
import { toStrictJson } from './json-comments.js';

/** The guard writes nothing near this depth, so a file that passes it is damaged. */
const MOST_LEVELS = 100;

/**
 * The object in a file that people may have edited, and so may have comments and trailing commas.
 * Throws an error that says what is wrong with it.
 */
export function parseStored(text: string): JsonObject {
  const value = parseWithComments(text);
  if (!isObject(value)) throw new Error('it does not hold a JSON object');
  if (truncateDepth(value, MOST_LEVELS)) throw new Error(`it is nested more than ${MOST_LEVELS} levels deep`);
  return value;
}

function parseWithComments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(toStrictJson(text));
  }
}

export function isNewerFormat(found: unknown, known: number): boolean {
  return (typeof found === 'number' || typeof found === 'string') && Number(found) > known;
}

/** Throws if a later version wrote `file`, which this one could misread or damage. */
export function refuseNewerFormat(file: string, found: unknown, known: number): void {
  if (isNewerFormat(found, known)) throw newerFormatError(file, found, known);
}
