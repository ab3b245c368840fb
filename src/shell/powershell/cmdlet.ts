import type { Shell } from '../shell.js';
import type { Outcome } from './outcome.js';
import type { Value } from './values.js';

export interface CmdletCall {
  /** As it was typed, in lower case. */
  name: string;
  parameters: Parameters;
  shell: Shell;
  /** What the pipeline hands it. Undefined at the start of one. */
  input?: Outcome;
}

export interface Cmdlet {
  names: string[];
  positional: string[];
  signature: string;
  /** Gives nothing back if it prints nothing. */
  run: ((call: CmdletCall) => Outcome | undefined) | ((call: CmdletCall) => void);
}

/**
 * `usage` gives its name and aliases, then the parameters that may be given by position. `signature` lists all its
 * parameters, with `=` after one that takes a value. Both are in lower case, with `|` before an alias.
 */
export function cmdlet(usage: string, signature: string, run: Cmdlet['run']): Cmdlet {
  const [names = '', ...positional] = usage.split(' ');
  return { names: names.split('|'), positional, signature, run };
}

export const PATHS = 'path= literalpath|pspath|lp=';
export const FILTERED_PATHS = `${PATHS} filter= include= exclude= force credential=`;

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

/** Binds arguments as PowerShell does. Undefined where it would refuse them, and so not run the cmdlet. */
export function bind(args: Value[], { signature, positional }: Cmdlet): Parameters | undefined {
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
