import type { Value } from './values.js';

/** A cmdlet's arguments, under the full names of its parameters in lower case. */
export interface Parameters {
  /** Whether it was given, and not as `-Switch:$false`. */
  has(name: string): boolean;
  get(name: string): string[] | undefined;
}

interface Declared {
  names: string[];
  takesValue: boolean;
}

const COMMON = declare(
  'verbose|vb debug|db whatif|wi confirm|cf erroraction|ea= warningaction|wa= informationaction|infa= ' +
    'progressaction|proga= errorvariable|ev= warningvariable|wv= informationvariable|iv= outvariable|ov= ' +
    'outbuffer|ob= pipelinevariable|pv=',
);

function declare(signature: string): Declared[] {
  return (signature.match(/\S+/g) ?? []).map((entry) => ({
    names: entry.replace('=', '').split('|'),
    takesValue: entry.endsWith('='),
  }));
}

/**
 * Binds arguments as PowerShell does. Undefined where it would refuse them, and so not run the cmdlet.
 * In `signature`, `|` parts a name from its aliases, and `=` marks a parameter that takes a value.
 */
export function bind(args: Value[], signature: string, positional: string[]): Parameters | undefined {
  const own = declare(signature);
  const bound = new Map<string, string[]>();
  const unnamed: string[][] = [];
  let namesEnded = false;
  const queue = args.values();
  for (const { items, bare } of queue) {
    const [first = '', ...rest] = items;
    const [, typed, attached] = (bare && !namesEnded && /^-(-|[a-z]\w*)(?::(.*))?$/is.exec(first)) || [];
    if (typed === undefined) unnamed.push(items);
    else if (typed === '-') namesEnded = true;
    else {
      const parameter = parameterNamed(typed.toLowerCase(), own);
      const takesNext = parameter?.takesValue || attached === '';
      const value = attached ? [attached, ...rest] : takesNext ? queue.next().value?.items : [];
      if (!parameter || !value) return undefined;
      bound.set(parameter.names[0] ?? '', value);
    }
  }
  const open = positional.filter(
    (name) => !bound.has(name) && !(name === 'path' && bound.has('literalpath')),
  );
  if (unnamed.length > open.length) return undefined;
  for (const [index, value] of unnamed.entries()) bound.set(open[index] ?? '', value);
  return {
    has: (name) => bound.has(name) && bound.get(name)?.[0] !== 'False',
    get: (name) => bound.get(name),
  };
}

/** A name may be cut to any beginning that is unambiguous. The cmdlet's own parameters go before the common ones. */
function parameterNamed(typed: string, own: Declared[]): Declared | undefined {
  const exact = [...own, ...COMMON].find(({ names }) => names.includes(typed));
  const [matches = []] = [own, COMMON]
    .map((group) => group.filter(({ names }) => names.some((name) => name.startsWith(typed))))
    .filter(({ length }) => length > 0);
  return exact ?? (matches.length === 1 ? matches[0] : undefined);
}
