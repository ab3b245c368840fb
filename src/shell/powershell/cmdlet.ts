import type { Shell } from '../shell.js';
import type { Outcome } from './outcome.js';
import type { Parameters } from './parameters.js';

export interface CmdletCall {
  /** As it was typed, in lower case. */
  name: string;
  parameters: Parameters;
  shell: Shell;
  /** What the pipeline hands it. Undefined at the start of one. */
  input?: Outcome;
}

export interface Cmdlet {
  /** With its aliases, in lower case. */
  names: string[];
  /** Its parameters, in the notation of `bind`. */
  signature: string;
  positional: string[];
  /** Gives nothing back if it prints nothing. */
  run: ((call: CmdletCall) => Outcome | undefined) | ((call: CmdletCall) => void);
}

export const PATHS = 'path= literalpath|pspath|lp=';
export const FILTERED_PATHS = `${PATHS} filter= include= exclude= force credential=`;
