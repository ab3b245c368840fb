import type { ChildEnding } from '../../spawn/child-process.js';
import type { Outcome } from './command.js';

const FORWARDED: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];

/** Forwards this process's signals to a child, except those in `delivered`, which it gets anyway. */
export function forwardSignals(
  kill: (signal: NodeJS.Signals) => void,
  delivered: NodeJS.Signals[] = [],
): void {
  for (const name of FORWARDED) process.on(name, () => delivered.includes(name) || kill(name));
}

/** Dying the same way as the child lets the caller tell a signal from an exit code. */
export function endLikeChild({ exitCode, signal }: ChildEnding): Outcome {
  if (signal && FORWARDED.includes(signal)) process.removeAllListeners(signal).kill(process.pid, signal);
  return { exitCode };
}
