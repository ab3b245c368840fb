import type { JsonObject } from '../core/json.js';

/** `fields` without those that are undefined, or undefined if that leaves none: a pass must be silent. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
