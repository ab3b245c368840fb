/**
 * What cannot be known before a command runs travels inside ordinary strings, as Unicode noncharacters,
 * so that it survives variables, pipes and `bash -c` like any other text.
 */

/** Any text at all, slashes included. */
export const UNKNOWN = '\ufdd0';
/** Text that no existing file's name can contain, such as a timestamp or a random number. */
export const FRESH = '\ufdd1';
/** Stands before a name that a filter may or may not have let through. */
export const MAYBE = '\ufdd2';

/** What stands in a reported path for a part that is not known. */
export const PLACEHOLDER = 'unknown';

const MARKS = /[\ufdd0-\ufdd2]+/g;

export function isKnown(text: string): boolean {
  return text.search(MARKS) < 0;
}

export function fillUnknown(text: string, filler: string): string {
  return text.replace(MARKS, filler);
}

/** Whether something holds; undefined when only running the command would tell. */
export type Tristate = boolean | undefined;

export function not(truth: Tristate): Tristate {
  return truth === undefined ? undefined : !truth;
}

export function both(left: Tristate, right: Tristate): Tristate {
  return left === false || right === false ? false : left && right;
}

export function either(left: Tristate, right: Tristate): Tristate {
  return not(both(not(left), not(right)));
}
