import type { ChildEnding } from '../../spawn/child-process.js';
import type { Outcome } from './command.js';

const FORWARDED: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];

type Kill = (signal: NodeJS.Signals) => void;

/**
 * Gives the `onSpawn` that forwards this process's signals to a child, except those in `delivered`, which it gets anyway.
 * It listens before the child starts: a signal that came just after would otherwise end this process and orphan the child.
 */
export function signalForwarder(delivered: NodeJS.Signals[] = []): (kill: Kill) => void {
  let killChild: Kill | undefined;
  for (const name of FORWARDED) {
    process.on(name, () => {
      if (!killChild) dieOf(name);
      else if (!delivered.includes(name)) killChild(name);
    });
  }
  return (kill) => {
    killChild = kill;
  };
}

/** Dying the same way as the child lets the caller tell a signal from an exit code. */
export function endLikeChild({ exitCode, signal }: ChildEnding): Outcome {
  if (signal && FORWARDED.includes(signal)) dieOf(signal);
  return { exitCode };
}

function dieOf(signal: NodeJS.Signals): void {
  process.removeAllListeners(signal).kill(process.pid, signal);
}
