import { GuardError } from './errors.js';

export function newerNodeError(what: string): GuardError {
  return new GuardError(
    'unsupported',
    `${what}, which needs Node 22.15 or later; this is Node ${process.versions.node}.`,
    {
      hints: ['Run the same command with a newer Node. Other sources work on this one.'],
    },
  );
}
