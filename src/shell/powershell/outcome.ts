import { asLines } from '../result.js';
import type { Shell } from '../shell.js';
import { type Tristate, UNKNOWN } from '../unknown.js';

/** What a command or an expression gives. PowerShell passes lists of objects, which stand here as their text. */
export interface Outcome {
  ok: Tristate;
  values: string[];
  /** The values are the paths of file objects, which would print as a table. */
  areFiles?: boolean;
}

export const UNKNOWN_OUTCOME: Outcome = { ok: undefined, values: [UNKNOWN] };
export const NO_OUTPUT: Outcome = { ok: undefined, values: [] };

export function outcomeOf(...values: string[]): Outcome {
  return { ok: true, values };
}

export function fileOutcome(files: string[], shell: Shell): Outcome {
  return { ok: undefined, values: files.map((file) => shell.resolve(file)), areFiles: true };
}

export function booleanOutcome(truth: Tristate): Outcome {
  return outcomeOf(truth === undefined ? UNKNOWN : truth ? 'True' : 'False');
}

export function tristateOf({ values }: Outcome): Tristate {
  const text = values.join();
  return text === 'True' || text === 'False' ? text === 'True' : undefined;
}

export function printedText({ values, areFiles }: Outcome): string {
  return areFiles ? UNKNOWN : asLines(values);
}
