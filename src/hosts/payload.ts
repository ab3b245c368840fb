import { isObject, type JsonObject } from '../core/json.js';

/** A part of a payload that should be an object. Anything else reads as an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** `fields` without those that are undefined, or undefined if that leaves none: a pass must be silent. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
