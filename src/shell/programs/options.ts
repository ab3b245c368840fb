export interface Options {
  operands: string[];
  /** Names have no dashes: `has('r', 'recursive')`. */
  has(...names: string[]): boolean;
  /** The last value given under any of these names. */
  value(...names: string[]): string | undefined;
  values(...names: string[]): string[];
}

/** Reads arguments as GNU tools do. `valued` names the options that take a value, separated by spaces. */
export function readOptions(args: string[], valued = ''): Options {
  return read(args, valued, false);
}

/** For a program whose first operand begins another command, with options of its own. */
export function readLeadingOptions(args: string[], valued = ''): Options {
  return read(args, valued, true);
}

function read(args: string[], valued: string, stopAtOperand: boolean): Options {
  const takesValue = new Set(valued.split(' '));
  const given: [name: string, value?: string][] = [];
  const operands: string[] = [];
  let at = 0;
  while (at < args.length) {
    const arg = args[at] ?? '';
    if (!/^-./s.test(arg) && stopAtOperand) break;
    at++;
    if (arg === '--') break;
    const [, long, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (long) given.push([long, attached ?? (takesValue.has(long) ? args[at++] : undefined)]);
    else if (!/^-./s.test(arg)) operands.push(arg);
    else {
      const letters = arg.slice(1, 65).split('');
      const last = letters.findIndex((letter) => takesValue.has(letter));
      for (const letter of last < 0 ? letters : letters.slice(0, last)) given.push([letter]);
      if (last >= 0) given.push([letters[last] ?? '', arg.slice(last + 2) || args[at++]]);
    }
  }
  const values = (...names: string[]): string[] =>
    given.flatMap(([name, value]) => (names.includes(name) && value !== undefined ? [value] : []));
  const seen = new Set(given.map(([name]) => name));
  return {
    operands: operands.concat(args.slice(at)),
    has: (...names) => names.some((name) => seen.has(name)),
    value: (...names) => values(...names).at(-1),
    values,
  };
}
