export interface GitOptions {
  /** All operands, from both sides of `--`. */
  operands: string[];
  /** How many of them stand before `--`; undefined if there is none. */
  separator?: number;
  /** The last word on an option, by its long name if it has one: false for `--no-…`, undefined if absent. */
  flag(name: string): boolean | undefined;
  has(...names: string[]): boolean;
  /** Which of these was given last. */
  last(...names: string[]): string | undefined;
  value(name: string): string | undefined;
  values(name: string): string[];
}

interface Known {
  letter?: string;
  name: string;
  takes?: string;
}

/**
 * Reads arguments as git does: options anywhere, clusters, `--no-` forms and abbreviated long names.
 * `spec` lists options as `f|force`, with `=` after one that takes a value and `?` after one that takes it
 * only when attached. An option that is not listed is taken for a flag of no interest.
 */
export function readGitOptions(args: string[], spec: string): GitOptions {
  const known = `h|help ${spec}`.trim().split(/\s+/).map(knownOption);
  const given: { name: string; on: boolean; value?: string }[] = [];
  const operands: string[] = [];
  let separator: number | undefined;
  let optionsEnded = false;
  for (let at = 0; at < args.length; ) {
    const arg = args[at++] ?? '';
    if (arg === '--' && separator === undefined) [separator, optionsEnded] = [operands.length, true];
    else if (optionsEnded || !/^-./s.test(arg)) operands.push(arg);
    else if (arg === '--end-of-options') optionsEnded = true;
    else if (arg.startsWith('--')) {
      const [, word = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
      const plain = longOption(known, word);
      const negated = word.startsWith('no-') ? longOption(known, word.slice(3)) : undefined;
      const value = attached ?? (plain?.takes === '=' ? args[at++] : undefined);
      if (plain) given.push({ name: plain.name, on: true, value });
      else if (negated) given.push({ name: negated.name, on: false });
    } else {
      for (const [index, letter] of arg.slice(1, 65).split('').entries()) {
        const option = known.find((candidate) => candidate.letter === letter);
        const attached = option?.takes ? arg.slice(index + 2) : '';
        const value = attached || (option?.takes === '=' ? args[at++] : undefined);
        if (option) given.push({ name: option.name, on: true, value });
        if (option?.takes) break;
      }
    }
  }
  const flag = (name: string): boolean | undefined => given.findLast((option) => option.name === name)?.on;
  const values = (name: string): string[] =>
    given.flatMap((option) => (option.name === name ? (option.value ?? []) : []));
  return {
    operands,
    separator,
    flag,
    has: (...names) => names.some(flag),
    last: (...names) => given.findLast(({ name }) => names.includes(name) && flag(name))?.name,
    value: (name) => (flag(name) ? values(name).at(-1) : undefined),
    values,
  };
}

function knownOption(entry: string): Known {
  const [, letter, name = '', takes] = /^(?:(\w)\|)?([\w-]+)([=?])?$/.exec(entry) ?? [];
  return { letter: name.length === 1 ? name : letter, name, takes };
}

function longOption(known: Known[], word: string): Known | undefined {
  const candidates = known.filter(({ name }) => name.length > 1 && name.startsWith(word));
  return (
    candidates.find(({ name }) => name === word) ?? (candidates.length === 1 ? candidates[0] : undefined)
  );
}

/** A boolean as git's configuration spells it. */
export function isTrue(value: string | undefined): boolean {
  return value !== undefined && !/^(false|no|off|0|)$/i.test(value);
}
