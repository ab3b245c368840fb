import { asGuardError, errnoOf } from '../../lib/errors.js';
import type { Check } from './arguments.js';

/**
 * The library's edge: an argument of the wrong type and a failure of the file system reach callers as a
 * `GuardError`, like every other failure. `parameters` names and checks each argument, in order.
 */
export function operation<F extends (...args: never[]) => unknown>(
  run: F,
  parameters: Record<string, Check>,
): F {
  const rethrow = (error: unknown): never => {
    throw errnoOf(error) ? asGuardError(error) : error;
  };
  const call = (...args: unknown[]): unknown => {
    try {
      const checked = Object.entries(parameters).map(([name, check], at) => check(args[at], name));
      const result = run(...([...checked, ...args.slice(checked.length)] as never[]));
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      return rethrow(error);
    }
  };
  // A function that returns a promise rejects, and never throws.
  const promises = run.constructor.name === 'AsyncFunction';
  return (promises ? async (...args: unknown[]) => call(...args) : call) as unknown as F;
}
