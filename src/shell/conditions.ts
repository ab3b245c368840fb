import type { TestExpression } from 'unbash';
import { matcher } from './pattern.js';
import type { Shell } from './shell.js';
import { both, either, fillUnknown, isKnown, not, type Tristate } from './unknown.js';
import { expandPattern, expandText } from './words.js';

const EQUALITY = ['=', '==', '!='];

/** `[[ … ]]` */
export function evaluateTest(test: TestExpression, shell: Shell): Tristate {
  switch (test.type) {
    case 'TestUnary':
      return unary(test.operator, expandText(test.operand, shell), shell);
    case 'TestBinary': {
      const matches = matchesPattern(expandText(test.left, shell), expandPattern(test.right, shell));
      return compared(test.operator, matches);
    }
    case 'TestLogical':
      return test.operands
        .map((operand) => evaluateTest(operand, shell))
        .reduce((left, right) => (test.operator === '&&' ? both(left, right) : either(left, right)));
    case 'TestNot':
      return test.negations.reduce<Tristate>(not, evaluateTest(test.operand, shell));
    case 'TestGroup':
      return evaluateTest(test.expression, shell);
  }
}

/** `test …` and `[ … ]` */
export function evaluateTestArguments(args: string[], shell: Shell): Tristate {
  const [first = '', second = '', third = ''] = args;
  if (args.length > 4) return undefined;
  if (first === '!' && args.length > 1) return not(evaluateTestArguments(args.slice(1), shell));
  if (args.length < 2) return unary('-n', first, shell);
  if (args.length === 2) return unary(first, second, shell);
  return args.length === 3 && isKnown(first + third) ? compared(second, first === third) : undefined;
}

export function matchesPattern(text: string, pattern: string): Tristate {
  if (pattern === '*') return true;
  return isKnown(text + pattern) ? matcher(pattern)(text) : undefined;
}

function compared(operator: string, equal: Tristate): Tristate {
  if (!EQUALITY.includes(operator)) return undefined;
  return operator === '!=' ? not(equal) : equal;
}

function unary(operator: string, operand: string, shell: Shell): Tristate {
  if (operator === '-z') return not(unary('-n', operand, shell));
  if (operator === '-n') return fillUnknown(operand, '') !== '' || (isKnown(operand) ? false : undefined);
  if (!['-e', '-f', '-d'].includes(operator)) return undefined;
  const kind = operator === '-e' ? undefined : operator === '-f' ? 'file' : 'directory';
  return operand !== '' && shell.disk.has(shell.resolve(operand), kind);
}
