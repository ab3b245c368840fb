import { forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';
import { BOUNDS } from './bounds.js';
import { UNKNOWN } from './unknown.js';

/** Text of this length or more is left out of a script that is too long to parse whole. */
const LONG_TEXT = 2048;

/** The statements of a script, up to the first that has a syntax error. */
export function parseScript(script: string, isZsh = false): readonly Statement[] {
  const bounded = cutAtDeepNesting(script.length > BOUNDS.source ? shorten(script) : script);
  const source = isZsh ? withBashRedirections(bounded) : bounded;
  const { commands, errors = [] } = parse(source);
  if (errors.length === 0) return commands;
  const errorAt = errors.reduce((first, { pos }) => Math.min(first, pos), source.length);
  const lastSeparator = Math.max(...[...';&\n'].map((mark) => source.lastIndexOf(mark, errorAt - 1)));
  return commands.filter(({ end }) => end <= lastSeparator);
}

/** A script is long because of the files that it holds, and the commands around them are what matters. */
function shorten(script: string): string {
  const opening = /\\.|(?<!<)<<-?[ \t]*\\?(['"]?)([\w.-]{1,64})\1|['"]|(?<!\S)#.*/g;
  let kept = '';
  let from = 0;
  for (let match = opening.exec(script); match; match = opening.exec(script)) {
    if (kept.length + match.index - from > BOUNDS.source) break;
    const closing = closingOf(match[0], match[2]);
    if (!closing) continue;
    // A heredoc's text begins on the next line.
    const start = match[2] ? script.indexOf('\n', match.index) + 1 : opening.lastIndex;
    if (start === 0) break;
    closing.lastIndex = start;
    let end = closing.exec(script);
    while (end?.[0].startsWith('\\')) end = closing.exec(script);
    if (!end) break;
    opening.lastIndex = closing.lastIndex;
    if (end.index - start < LONG_TEXT) continue;
    kept += script.slice(from, start) + UNKNOWN + (match[2] ? '\n' : '');
    from = end.index;
  }
  const shortened = kept + script.slice(from, from + BOUNDS.source + 1);
  // The open quote makes the statement that was cut in two a syntax error, so it is not taken for whole.
  return shortened.length > BOUNDS.source ? `${shortened.slice(0, BOUNDS.source)} '` : shortened;
}

function closingOf(opening: string, delimiter: string | undefined): RegExp | undefined {
  if (delimiter) return new RegExp(`^\\t*${delimiter.replaceAll('.', '\\.')}$`, 'gm');
  if (opening === "'") return /'/g;
  return opening === '"' ? /\\.|"/gs : undefined;
}

/** The parser's time grows with length times depth. */
function cutAtDeepNesting(source: string): string {
  let depth = 0;
  for (const { 0: mark, index } of source.matchAll(/[$<>]\(|\$[{[]|[)}\]]/g)) {
    depth = Math.max(0, depth + (mark.length === 2 ? 1 : -1));
    if (depth > BOUNDS.nesting) return source.slice(0, index);
  }
  return source;
}

/** `>!`, `>>!`, `>>|`, `&>!`, `>&|`, `>>&` and the rest, which differ from Bash's only in overriding `noclobber`. */
const ZSH_OPERATOR = /(>>?)(&?)[!|]|(>>)(&)/g;

/**
 * Respells zsh's redirections as Bash's, in which `>!` would write to a file named `!`. The same characters
 * may be text in quotes or a heredoc, so only those that the parser then takes for a redirection are changed.
 */
function withBashRedirections(source: string): string {
  const respell = (wanted: (at: number) => boolean): string =>
    source.replace(ZSH_OPERATOR, (whole, arrows = '>>', ampersand = '&', _, __, at) =>
      wanted(at) ? `${ampersand}${arrows}`.padEnd(whole.length) : whole,
    );
  const trial = respell(() => true);
  if (trial === source) return source;
  const operators = new Set<number>();
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Redirect')
      for (let at = node.pos; at < (node.target?.pos ?? 0); at++) operators.add(at);
    forEachChild(node, visit);
  };
  visit(parse(trial));
  return respell((at) => operators.has(at));
}
