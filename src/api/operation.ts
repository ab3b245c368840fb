import { asGuardError, errnoOf } from '../core/errors.js';

/** The library's edge: a failure of the file system reaches callers as a `GuardError`, like every other. */
export function operation<F extends (...args: never[]) => unknown>(run: F): F {
  const rethrow = (error: unknown): never => {
    throw errnoOf(error) ? asGuardError(error) : error;
  };
  return ((...args) => {
    try {
      const result = run(...args);
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      return rethrow(error);
    }
  }) as F;
}
