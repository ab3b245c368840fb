import type { Environment } from '../lib/environment.js';
import { asString, type JsonObject } from '../lib/json.js';
import type { StartCause } from './hook-event.js';
import { UNIDENTIFIED } from './hook-event.js';

const LONGEST_ID = 200;

// A call is judged even if its payload does not say who makes it, or where.

/** An id that may be absent, such as a subagent's. One that is there but unusable still counts as given. */
export function optionalId(given: unknown): string | undefined {
  if (given === undefined || given === null || given === '') return undefined;
  const text = typeof given === 'string' || typeof given === 'number' ? String(given).trim() : '';
  return text.slice(0, LONGEST_ID).replace(/[\p{Cc}\u2028\u2029]/gu, '_') || UNIDENTIFIED;
}

export function conversationId(given: unknown): string {
  return optionalId(given) ?? UNIDENTIFIED;
}

/** The folder that the payload names, else the one in which the client ran the hook. */
export function folderOf(given: unknown, env: Environment): string {
  return asString(given) ?? asString(env.PWD) ?? '.';
}

/** `fields` without those that are undefined, or undefined if that leaves none: a pass must be silent. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** Reads the `source` of a SessionStart payload, which several hosts spell alike. */
export function startCause(source: unknown): StartCause | undefined {
  if (source === 'compact') return 'compaction';
  return source === 'startup' || source === 'resume' || source === 'clear' ? source : undefined;
}

/** The host's code for what ended a turn. It is shown to people, so anything but a short word counts as unknown. */
export function failureCode(given: unknown): string {
  return /^\w{1,40}$/.exec(asString(given) ?? '')?.[0] ?? 'unknown';
}
