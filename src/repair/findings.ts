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
export type Check = (guard: Guard, sessionScan: SessionScan) => Finding[] | Promise<Finding[]>;

export type Advice = Pick<Finding, 'remedy' | 'fixable' | 'severity'>;

export const byFix = (does: string): Advice => ({
  remedy: `\`session-guard doctor --fix\` ${does}`,
  fixable: true,
  severity: 'fault',
});
export const byHand = (remedy: string, severity: Finding['severity'] = 'fault'): Advice => ({
  remedy,
  fixable: false,
  severity,
});

export function errorFinding(code: string, thrown: unknown, remedy: string): Finding {
  const { message, hints } = asGuardError(thrown);
  return { code, message, sessions: [], ...byHand(hints.join(' ') || remedy) };
}
