// One parser for the options of GNU tools, builtins and git. They differ only in how a name is looked up.

export interface Options {
  /** All operands, from both sides of `--`. */
  operands: string[];
  /** How many of them stand before `--`; undefined if there is none. */
  separator?: number;
  /** How an option was last given: false for `--no-…`, undefined if absent. Names have no dashes. */
  flag(name: string): boolean | undefined;
  has(...names: string[]): boolean;
  /** Which of these was given last. */
  last(...names: string[]): string | undefined;
  /** The last value given under any of these names. */
  value(...names: string[]): string | undefined;
  values(...names: string[]): string[];
}

export interface Option {
  name: string;
  /** `=` if it takes a value, and `?` if it takes one only when attached. */
  takes?: string;
  isNegated?: boolean;
}

/** Reads arguments as GNU tools do. `valued` names the options that take a value, separated by spaces. */
export function readOptions(args: string[], valued = '', stopsAtOperand = false): Options {
  const takesValue = new Set(valued.split(' '));
  return parseOptions(
    args,
    (name) => ({ name, takes: takesValue.has(name) ? '=' : undefined }),
    stopsAtOperand,
  );
}

/** Reads arguments as POSIX has it: the first operand ends the options. */
export function readLeadingOptions(args: string[], valued = ''): Options {
  return readOptions(args, valued, true);
}

/** An option for which `lookUp` gives nothing is skipped. */
export function parseOptions(
  args: string[],
  lookUp: (typed: string, isLong: boolean) => Option | undefined,
  stopsAtOperand = false,
): Options {
  const given: (Option & { value?: string })[] = [];
  const operands: string[] = [];
  const isOption = (arg = ''): boolean => /^-./s.test(arg);
  let separator: number | undefined;
  let optionsEnded = false;
  let at = 0;
  const take = (option: Option | undefined, attached?: string): void => {
    if (option) given.push({ ...option, value: attached ?? (option.takes === '=' ? args[at++] : undefined) });
  };
  while (at < args.length && separator === undefined && (!stopsAtOperand || isOption(args[at]))) {
    const arg = args[at++] ?? '';
    const [, long, attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === '--') separator = operands.length;
    else if (optionsEnded || !isOption(arg)) operands.push(arg);
    else if (long === 'end-of-options') optionsEnded = true;
    else if (long !== undefined) take(lookUp(long, true), attached);
    else {
      for (const [index, letter] of arg.slice(1, 65).split('').entries()) {
        const option = lookUp(letter, false);
        take(option, (option?.takes && arg.slice(index + 2)) || undefined);
        if (option?.takes) break;
      }
    }
  }
  const flags = new Map(given.map(({ name, isNegated }) => [name, !isNegated]));
  const values = (...names: string[]): string[] =>
    given.flatMap(({ name, value, isNegated }) => (names.includes(name) && !isNegated ? (value ?? []) : []));
  return {
    operands: operands.concat(args.slice(at)),
    separator,
    flag: (name) => flags.get(name),
    has: (...names) => names.some((name) => flags.get(name)),
    last: (...names) => given.findLast(({ name }) => names.includes(name) && flags.get(name))?.name,
    value: (...names) => values(...names.filter((name) => flags.get(name))).at(-1),
    values,
  };
}
