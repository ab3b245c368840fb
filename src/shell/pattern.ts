import { BOUNDS } from './bounds.js';

/** `*`, or a test of one character. */
type Token = '*' | ((character: string) => boolean);

const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gsu;
const CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  space: ' \t\n',
  upper: 'A-Z',
};

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]]/g, '\\$&');
}

export function unescapePattern(pattern: string): string {
  return pattern.replace(/\\(.)/gs, '$1');
}

export function hasWildcard(pattern: string): boolean {
  return pattern.length <= BOUNDS.patternLength && /[*?]|\[.+\]/s.test(pattern.replace(/\\./gs, '_'));
}

/**
 * A shell pattern, in which `*` matches slashes too. It is not made into a regular expression, because
 * `*a*a*a*a*b` would then take exponential time.
 */
export function matcher(pattern: string): (text: string) => boolean {
  if (!hasWildcard(pattern)) {
    const literal = unescapePattern(pattern);
    return (text) => text === literal;
  }
  const spelledOut = pattern.replace(/\[:(\w+):\]/g, (whole, name: string) =>
    Object.hasOwn(CLASSES, name) ? (CLASSES[name] ?? whole) : whole,
  );
  const tokens = (spelledOut.match(TOKEN) ?? []).map(tokenOf);
  return (text) => matchTokens(tokens, [...text]);
}

function tokenOf(source: string): Token {
  if (source === '*') return '*';
  if (source === '?') return () => true;
  if (source.length < 3 || source[0] !== '[') {
    const literal = unescapePattern(source);
    return (character) => character === literal;
  }
  const negated = /^\[[!^]/.test(source);
  const ranges = [...source.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== negated;
}

function matchTokens(tokens: Token[], characters: string[]): boolean {
  let next = 0;
  let star: { token: number; at: number } | undefined;
  for (let at = 0; at < characters.length; ) {
    const token = tokens[next];
    if (token === '*') star = { token: ++next, at };
    else if (token?.(characters[at] ?? '')) [next, at] = [next + 1, at + 1];
    else if (star) [next, at] = [star.token, ++star.at];
    else return false;
  }
  return tokens.slice(next).every((token) => token === '*');
}
