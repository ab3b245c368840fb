import type { ParameterExpansionPart, ParameterOperation, Word } from 'unbash';
import { BOUNDS } from './bounds.js';
import { matcher } from './pattern.js';
import type { Shell } from './shell.js';
import { FRESH, isKnown, UNKNOWN } from './unknown.js';

/** Expands the words inside `${…}`. */
interface Operands {
  text(word: Word): string;
  pattern(word: Word): string;
}

const EVER_CHANGING = new Set(['$', 'BASHPID', 'RANDOM', 'SRANDOM', 'EPOCHSECONDS', 'EPOCHREALTIME']);

/** The words of `$name`: several for `$@` or a whole array, none if unset, undefined if not known. */
export function lookUp(shell: Shell, name: string, index = '0'): string[] | undefined {
  if (EVER_CHANGING.has(name)) return [FRESH];
  if (name === '@') return shell.parameters.slice(1);
  if (name === '*') return [shell.parameters.slice(1).join(' ')];
  if (/^\d+$/.test(name)) return shell.parameters.slice(Number(name), Number(name) + 1);
  const values = shell.get(name);
  if (!values || index === '@') return values;
  if (index === '*') return [values.join(' ')];
  // An unknown element may expand to several words, which shifts every later index.
  if (!/^\d+$/.test(index) || values.slice(0, Number(index)).includes(UNKNOWN)) return undefined;
  return values.slice(Number(index), Number(index) + 1);
}

export function expandParameter(part: ParameterExpansionPart, shell: Shell, operands: Operands): string[] {
  const { parameter, prefix, index, operation } = part;
  if (prefix) return [UNKNOWN];
  const values = lookUp(shell, parameter, index && operands.text(index));
  if (!operation) return values ?? [UNKNOWN];
  if (operation.type !== 'Default') {
    if (!values || parameter === '@') return [UNKNOWN];
    return values.map((value) => transform(value, operation, shell, operands));
  }
  const { operator, operand } = operation;
  if (operator.endsWith('?')) return values ?? [UNKNOWN];
  // A variable that nothing is known of is taken to be unset here: that is what its default is for.
  const isSet = values && values.length > 0 && !(operator.startsWith(':') && values.join('') === '');
  if (operator.endsWith('+')) return isSet ? [operands.text(operand)] : [];
  if (isSet) return values;
  const fallback = [operands.text(operand)];
  if (operator.endsWith('=')) shell.set(parameter, fallback);
  return fallback;
}

function transform(value: string, operation: ParameterOperation, shell: Shell, operands: Operands): string {
  if (!isKnown(value) || value.length > BOUNDS.patternLength) return UNKNOWN;
  if (operation.type === 'CaseModification' && !operation.operand) {
    if (operation.operator === ',,') return value.toLowerCase();
    if (operation.operator === '^^') return value.toUpperCase();
  }
  if (operation.type !== 'Remove' && operation.type !== 'Replace') return UNKNOWN;
  const pattern = operands.pattern(operation.type === 'Remove' ? operation.operand : operation.pattern);
  if (!isKnown(pattern) || !shell.budget.afford(value.length ** 2)) return UNKNOWN;
  if (operation.type === 'Remove') return trim(value, operation.operator, matcher(pattern));
  // Only plain text is replaced.
  if (!/^[^\\*?[]+$/.test(pattern) || !/^\/+$/.test(operation.operator)) return UNKNOWN;
  const replacement = operands.text(operation.replacement);
  if (!shell.budget.afford(value.length * replacement.length)) return UNKNOWN;
  return value[operation.operator === '//' ? 'replaceAll' : 'replace'](pattern, () => replacement);
}

function trim(value: string, operator: string, matches: (text: string) => boolean): string {
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  if (operator.length === 2) lengths.reverse();
  if (operator.startsWith('#')) return value.slice(lengths.find((n) => matches(value.slice(0, n))) ?? 0);
  return value.slice(0, value.length - (lengths.find((n) => matches(value.slice(value.length - n))) ?? 0));
}
