import os from 'node:os';
import { GuardError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';

/** How often a running child is marked as alive. */
export const HEARTBEAT_MS = 60_000;

export interface ChildEnding {
  /** As a shell reports it: 128 plus the number, after a signal. */
  exitCode: number;
  signal?: NodeJS.Signals;
}

export function endedBy(signal: NodeJS.Signals): ChildEnding {
  return { exitCode: 128 + (os.constants.signals[signal] ?? 0), signal };
}

export function cannotRunError(program: string, errno: string | undefined): GuardError {
  const cause = errno === 'ENOENT' ? 'there is no such program' : `it could not be started (${errno})`;
  return new GuardError('not-found', `Cannot run ${oneLine(program)}: ${cause}.`);
}
