import type { Guard } from '../agents/guard.js';
import { asGuardError } from '../lib/errors.js';
import type { Problem, SessionScan } from '../sessions/scan.js';

/** `message` gives the cause. */
export interface Finding extends Problem {
  remedy: string;
  /** Whether `doctor --fix` mends it. */
  fixable: boolean;
  /** An `untidy` finding puts no work at risk. */
  severity: 'fault' | 'untidy';
}

/** Looks for one kind of problem, and changes nothing. */
export type Check = (guard: Guard, scan: SessionScan) => Iterable<Finding> | AsyncIterable<Finding>;

export function fault(code: string, message: string, remedy: string, sessions: string[] = []): Finding {
  return { code, message, sessions, remedy, fixable: false, severity: 'fault' };
}

export function untidy(code: string, message: string, remedy: string, sessions: string[] = []): Finding {
  return { ...fault(code, message, remedy, sessions), severity: 'untidy' };
}

/** A fault that `doctor --fix` mends. `does` says how, and follows that command's name. */
export function fixable(code: string, message: string, does: string, sessions: string[] = []): Finding {
  return { ...fault(code, message, `\`session-guard doctor --fix\` ${does}`, sessions), fixable: true };
}

/** `remedy` is for an error that has no hints of its own. */
export function errorFinding(code: string, thrown: unknown, remedy: string, sessions?: string[]): Finding {
  const { message, hints } = asGuardError(thrown);
  return fault(code, message, hints.join(' ') || remedy, sessions);
}

/** The finding for the error that `read` throws, if it does. */
export function ifUnreadable(
  code: string,
  read: () => unknown,
  remedy: string,
  sessions?: string[],
): Finding[] {
  try {
    read();
    return [];
  } catch (error) {
    return [errorFinding(code, error, remedy, sessions)];
  }
}
