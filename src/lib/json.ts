export type JsonObject = Record<string, unknown>;

/** `JSON.parse` takes any depth, but printing, comparing and editing recurse, and would overflow the stack. */
const MAX_LEVELS = 500;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A value that should be an object. Anything else reads as an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** The objects in a value that should be a list of them. */
export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/**
 * The object that `text` holds, or undefined if it holds anything else. What lies deeper than any real data
 * is cut off, and the rest is kept: a payload must still be judged, and a transcript's turn still be read.
 */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (!isObject(value)) return undefined;
    // Each level takes two brackets, so most texts are too short to need the walk.
    if (text.length > 2 * MAX_LEVELS) truncateDepth(value, MAX_LEVELS);
    return value;
  } catch {
    return undefined;
  }
}

/** Replaces values nested more than `levels` deep with a placeholder, in place. Returns whether there were any. */
export function truncateDepth(holder: object, levels: number): boolean {
  let cut = false;
  for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
    const held = (holder as JsonObject)[key];
    if (typeof held !== 'object' || held === null) continue;
    if (levels === 1) (holder as JsonObject)[key] = '[nested too deeply]';
    if (levels === 1 || truncateDepth(held, levels - 1)) cut = true;
  }
  return cut;
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Makes `sessionId`, `session_id` and `Session-ID` one key. */
export function normaliseKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

export function prettyJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function toJsonLines(records: readonly object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
