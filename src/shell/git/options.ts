import { type Option, type Options, parseOptions } from '../options.js';

/**
 * Reads arguments as git does: options anywhere, clusters, `--no-` forms and abbreviated long names.
 * `spec` lists options as `f|force`, with `=` after one that takes a value and `?` after one that takes it
 * only when attached. An option goes by its long name if it has one. One that is not listed is skipped.
 */
export function readGitOptions(args: string[], spec: string): Options {
  const entries = `h|help ${spec}`.matchAll(/(?:(\w)\|)?([\w-]+)([=?])?/g);
  const known = [...entries].map(([, letter, name = '', takes]) => ({ letter: letter ?? name, name, takes }));
  const longOption = (typed: string): Option | undefined => {
    const candidates = known.filter(({ name }) => name.length > 1 && name.startsWith(typed));
    return candidates.length === 1 ? candidates[0] : candidates.find(({ name }) => name === typed);
  };
  return parseOptions(args, (typed, isLong) => {
    if (!isLong) return known.find(({ letter }) => letter === typed);
    const negated = typed.startsWith('no-') ? longOption(typed.slice(3)) : undefined;
    return longOption(typed) ?? (negated && { name: negated.name, isNegated: true });
  });
}

/** A boolean as git's configuration spells it. */
export function isTrue(value: string | undefined): boolean {
  return value !== undefined && !/^(false|no|off|0|)$/i.test(value);
}
