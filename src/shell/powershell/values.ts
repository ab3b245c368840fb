import type { Shell } from '../shell.js';
import { UNKNOWN } from '../unknown.js';

/** An argument once it is expanded. */
export interface Value {
  items: string[];
  /** It begins without a quote or an expansion, so it can be a parameter's name. */
  bare: boolean;
}

const CONSTANTS = new Map([
  ['$null', []],
  ['$true', ['True']],
  ['$false', ['False']],
]);

export function variable(name: string, shell: Shell): string[] {
  const key = variableKey(name, shell);
  if (key === '$pwd') return [shell.cwd];
  if (key === '$home') return shell.get('USERPROFILE') ?? shell.get('HOME') ?? [UNKNOWN];
  return CONSTANTS.get(key) ?? shell.get(key) ?? [UNKNOWN];
}

export function assign(name: string, values: string[], shell: Shell): void {
  const key = variableKey(name, shell);
  shell.set(key, values, !key.startsWith('$'));
}

/**
 * `$env:NAME` is the variable that other programs and shells see, and on Windows its letter case does not count.
 * PowerShell's own variables keep their `$`, so that they never pass for one of those.
 */
function variableKey(name: string, shell: Shell): string {
  const [, inEnvironment] = /^env:(.*)$/is.exec(name) ?? [];
  if (inEnvironment === undefined) return `$${name.toLowerCase().replace(/^(?:script|global|local):/, '')}`;
  return shell.get(inEnvironment) ? inEnvironment : inEnvironment.toUpperCase();
}
