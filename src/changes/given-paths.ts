import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { physicalPath, within } from '../workspace/paths.js';

/**
 * A path as typed, as the record names it. It is from the current folder or, as in git, from the top if it begins
 * with `:/`. A link at its end is the link itself.
 */
export function recordedPath({ workspace: { checkout }, cwd }: Guard, given: string): string {
  if (given === '' || given.includes('\0'))
    throw new GuardError('usage', `${JSON.stringify(given)} is not a path.`);
  const here = physicalPath(cwd);
  // With `-C`, the current folder may be anywhere.
  const absolute = given.startsWith(':/')
    ? path.resolve(checkout, given.slice(2))
    : path.resolve(within(checkout, here) === undefined ? checkout : here, given);
  const relative =
    within(checkout, path.join(physicalPath(path.dirname(absolute)), path.basename(absolute))) ??
    within(checkout, absolute) ??
    within(checkout, physicalPath(absolute));
  if (relative === undefined) throw new GuardError('usage', `${named(given)} is outside ${checkout}.`);
  return relative;
}
