import { asGuardError, errnoOf } from '../../lib/errors.js';
import type { Check } from './arguments.js';

/**
 * Wraps a function for the library's callers. `parameters` names and checks each argument, in order.
 * An argument of the wrong type, or a file system error, is thrown as a `GuardError` like every other failure.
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
  // An async function must reject on a bad argument, not throw.
  const isAsync = run.constructor.name === 'AsyncFunction';
  return (isAsync ? async (...args: unknown[]) => call(...args) : call) as unknown as F;
}
