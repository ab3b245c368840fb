import path from 'node:path';
import { WORD_COST } from '../bounds.js';
import type { Shell } from '../shell.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import type { Run } from './outcome.js';
import type { Argument, Part, Word } from './syntax.js';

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

export function evaluate(argument: Argument, shell: Shell, run: Run): Value {
  const first = argument[0]?.[0];
  return {
    items: argument.flatMap((word) => evaluateWord(word, shell, run)),
    bare: first?.type === 'text' && !first.quoted,
  };
}

export function evaluateWord(word: Word, shell: Shell, run: Run): string[] {
  const parts = word.map((part) => evaluatePart(part, shell, run));
  const size = parts.flat().reduce((sum, { length }) => sum + length + WORD_COST, 0);
  if (!shell.budget.afford(size)) return [UNKNOWN];
  return parts.length === 1 ? parts.flat() : [parts.map((values) => values.join(' ')).join('')];
}

function evaluatePart(part: Part, shell: Shell, run: Run): string[] {
  switch (part.type) {
    case 'text':
      return [part.text];
    case 'variable':
      return variable(part.name, shell);
    case 'group':
      return run(part.script, shell).values;
    case 'block':
      return [UNKNOWN];
    case 'member':
      return evaluateWord(part.of, shell, run).map((value) => property(value, part.name));
  }
}

/** The properties of a file or a location that are its path, or a part of it. */
function property(value: string, name = ''): string {
  if (!isKnown(value) || !path.isAbsolute(value)) return UNKNOWN;
  if (/^(?:fullname|path)$/i.test(name)) return value;
  return /^name$/i.test(name) ? path.basename(value) : UNKNOWN;
}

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
