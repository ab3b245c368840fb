// JavaScript callers have no compiler, so the library checks the types of what it is given.
import { GuardError } from '../../lib/errors.js';
import { isObject } from '../../lib/json.js';

/** Returns the value to use, or throws. `name` is how the message refers to it. */
export type Check = (value: unknown, name: string) => unknown;

function describe(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function kind(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (fits(value)) return value;
    throw new GuardError('usage', `${name} must be ${wanted}, but is ${describe(value)}.`, {
      facts: { argument: name },
    });
  };
}

export const text = kind('a string', (value) => typeof value === 'string');
export const flag = kind('true or false', (value) => typeof value === 'boolean');
export const callback = kind('a function', (value) => typeof value === 'function');
export const object = kind('an object', isObject);
export const moment = kind(
  'a string or a Date',
  (value) => typeof value === 'string' || value instanceof Date,
);
export const signal = kind(
  'an AbortSignal',
  (value) => isObject(value) && typeof value.aborted === 'boolean',
);
export const stream = kind('a stream', (value) => isObject(value) && typeof value.on === 'function');
export const guard = kind(
  'what openGuard() returns',
  (value) => isObject(value) && isObject(value.workspace) && typeof value.now === 'function',
);

/** `null` counts as left out. */
export function optional(check: Check): Check {
  return (value, name) => (value === undefined || value === null ? undefined : check(value, name));
}

export function listOf(check: Check): Check {
  const array = kind('an array', Array.isArray);
  return (value, name) =>
    Array.from(array(value, name) as unknown[], (item, at) => check(item, `${name}[${at}]`));
}

export const texts = listOf(text);

/** An object with these keys. Others pass unchecked. */
export function shape(keys: Record<string, Check>): Check {
  return (value, name) => {
    const given = object(value, name) as Record<string, unknown>;
    const checked = { ...given };
    for (const [key, check] of Object.entries(keys)) {
      checked[key] = check(given[key], `${name}.${key}`);
      if (checked[key] === undefined) delete checked[key];
    }
    return checked;
  };
}

/** An object that may be left out, as may each of its keys. */
export function options(keys: Record<string, Check>): Check {
  return optional(
    shape(Object.fromEntries(Object.entries(keys).map(([key, check]) => [key, optional(check)]))),
  );
}
