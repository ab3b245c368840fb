import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** `>!`, `>>!`, `>>|`, `&>!`, `>&|`, `>>&` and the rest, which differ from Bash's only in overriding `noclobber`. */
const OPERATOR = /(>>?)(&?)[!|]|(>>)(&)/g;

/**
 * Respells zsh's redirections as Bash's, in which `>!` would write to a file named `!`. The same characters
 * may be text in quotes or a heredoc, so only those that the parser then takes for a redirection are changed.
 */
export function withBashRedirections(source: string): string {
  const respell = (wanted: (at: number) => boolean): string =>
    source.replace(OPERATOR, (whole, arrows = '>>', ampersand = '&', _, __, at) =>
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
