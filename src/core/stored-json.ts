import { isObject, type JsonObject } from './json.js';
import { plainJson } from './json-comments.js';

/** `JSON.parse` takes any depth, but printing and editing recurse, and would overflow the stack later. */
const MOST_LEVELS = 100;

/**
 * The object in a file that people may have edited, and so may have comments and trailing commas.
 * Throws an error that says what is wrong with it.
 */
export function parseStored(text: string): JsonObject {
  const value = parseWithComments(text);
  if (!isObject(value)) throw new Error('it does not hold a JSON object');
  let level: object[] = [value];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth === MOST_LEVELS) throw new Error(`it is nested more than ${MOST_LEVELS} levels deep`);
    level = level.flatMap((holder) =>
      Object.values(holder).filter((held) => held && typeof held === 'object'),
    );
  }
  return value;
}

function parseWithComments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(plainJson(text));
  }
}

export function isNewerFormat(found: unknown, known: number): boolean {
  return (typeof found === 'number' || typeof found === 'string') && Number(found) > known;
}
