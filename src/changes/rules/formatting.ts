// Tells a formatter's work from an edit. Formatting is white space, line ends, wrapping (with the brackets that
// it needs), quote style, semicolons and trailing commas. It is never text inside a string, nor indentation
// where that has a meaning.
import { depthChange, isBlank } from './blocks.js';
import type { Span } from './line-diff.js';

/** No formatter wraps one statement over more lines than this. */
const MAX_WRAPPED = 2000;
const PYTHON = /\.(?:py[iw]?|bzl)$/i;
const INDENTED = /\.(?:py[iw]?|bzl|ya?ml|mk|mak)$|(?:^|\/)(?:gnu)?makefile(?:\.\w+)?$/i;
const SHELL = /\.(?:sh|bash|zsh|mk|mak)$|(?:^|\/)(?:gnu)?makefile(?:\.\w+)?$/i;
const STYLES = /\.(?:css|scss|less)$/i;
const HASH_COMMENTS = /\.(?:rb|toml|pl|r|tf)$/i;
const PROSE = /\.(?:md|mdx|markdown|rst|txt)$/i;
/** Tokens that precede a complete expression, so that parentheses around that expression are redundant. */
const BEFORE_EXPRESSION = /^(?:[=:?,([{]|=>|&&|\|\||return|yield|throw|await)$/;
const BEFORE_PYTHON_EXPRESSION = /^(?:import|in|if|elif|while|assert|with)$/;
const AFTER_EXPRESSION = /^[;:,)\]}\n]?$/;
/** An expression goes on in a line that begins with one of these. */
const INFIX = /^(?:[-+*/%.?<>|&=]|[=!]==?|&&|\|\||as)$/;
const REOPENS = /^[ \t]*\)+ *\{\s*$/;
const OPERATORS = String.raw`=>|&&|\|\||[=!]==?|\+\+|--`;
const WORD = String.raw`[\w$\x80-\xff]+`;

const STRINGS = String.raw`"""[^]*?"""|'''[^]*?'''|\x60(?:[^\x60\\]|\\[^])*\x60|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const SLASH_COMMENTS = String.raw`//.*|/\*[^]*?\*/`;

/** `literals` finds the comments and strings of a text, and `tokens` finds those and all the rest. */
function syntaxWith(literals: string, word = WORD): { literals: RegExp; tokens: RegExp } {
  return {
    literals: new RegExp(literals, 'g'),
    tokens: new RegExp(`(${literals})|${word}|${OPERATORS}|[^ \\t\\r]`, 'g'),
  };
}

const SYNTAX = {
  slashes: syntaxWith(`${SLASH_COMMENTS}|${STRINGS}`),
  hashes: syntaxWith(`#.*|${STRINGS}`),
  // A lone apostrophe begins a lifetime, and any string may run over several lines.
  rust: syntaxWith(String.raw`${SLASH_COMMENTS}|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.)'`),
  // A shell splits words only at spaces and operators, and its two kinds of quotes differ in meaning.
  shell: syntaxWith(`(?<!\\S)#.*|${STRINGS}`, String.raw`(?:[^ \t\r\n|&;<>()=:'"\x60\\]|${STRINGS})+`),
  // `p .note` is another selector than `p.note`.
  styles: syntaxWith(`${SLASH_COMMENTS}|${STRINGS}`, String.raw`[-.#\w$\x80-\xff]+`),
  prose: syntaxWith('(?!)'),
};

function syntaxOf(path: string): keyof typeof SYNTAX {
  if (SHELL.test(path)) return 'shell';
  if (STYLES.test(path)) return 'styles';
  if (INDENTED.test(path) || HASH_COMMENTS.test(path)) return 'hashes';
  if (PROSE.test(path)) return 'prose';
  return path.endsWith('.rs') ? 'rust' : 'slashes';
}

/** Compares two versions of one file. */
export class Formatting {
  private readonly syntax: keyof typeof SYNTAX;
  private readonly inString = new Map<readonly string[], Set<number>>();

  constructor(
    private readonly path: string,
    private readonly before: readonly string[],
    private readonly after: readonly string[],
  ) {
    this.syntax = syntaxOf(path);
  }

  /**
   * A line without the characters that a formatter might change. Equal keys are necessary for equal code, but not
   * sufficient.
   */
  key(text: string): string {
    return text.replace(this.syntax === 'rust' ? /[ \t\r,;(){}]+/g : /[ \t\r,;()'"\\]+/g, '');
  }

  /** The shortest group of lines at the start of a span that is the same code on both sides, if there is one. */
  groupAt({ start, end, from, to }: Span): Span | undefined {
    const { before, after } = this;
    const [oldBlank, freshBlank] = [
      start < end && isBlank(before[start] ?? ''),
      from < to && isBlank(after[from] ?? ''),
    ];
    const group = { start, end: start + Number(oldBlank), from, to: from + Number(freshBlank) };
    if (oldBlank || freshBlank) return this.isSameCode(group) ? group : undefined;

    // Each side's text that the other has not matched yet, and how many more brackets the old side has open.
    let [old, fresh, depth] = ['', '', 0];
    while (group.end - start + group.to - from < MAX_WRAPPED) {
      const isLevel = old === fresh && group.end > start && group.to > from;
      if (isLevel && depth === 0) {
        if (this.isSameCode(group)) return group;
        // A line such as `) {` has no key and leaves the depth as it is, so one side may still lack it.
        if (group.to < to && REOPENS.test(after[group.to] ?? '')) group.to++;
        else if (group.end < end && REOPENS.test(before[group.end] ?? '')) group.end++;
        else return undefined;
        continue;
      }
      const takeOld = isLevel ? depth > 0 : group.end === start || old.length < fresh.length;
      if (takeOld ? group.end === end : group.to === to) return undefined;
      const text = (takeOld ? before[group.end++] : after[group.to++]) as string;
      depth += takeOld ? depthChange(text) : -depthChange(text);
      if (takeOld) old += this.key(text);
      else fresh += this.key(text);
      const common = Math.min(old.length, fresh.length);
      if (old.slice(0, common) !== fresh.slice(0, common)) return undefined;
      [old, fresh] = [old.slice(common), fresh.slice(common)];
    }
    return undefined;
  }

  isSameCode({ start, end, from, to }: Span): boolean {
    const textOf = (lines: readonly string[]): string => lines.join('\n').replace(/\r$/gm, '');
    const [old, fresh] = [textOf(this.before.slice(start, end)), textOf(this.after.slice(from, to))];
    if (old === fresh && end - start === to - from) return true;
    if (this.tokensOf(old) !== this.tokensOf(fresh)) return false;
    if (this.beginsInString(this.before, start) || this.beginsInString(this.after, from)) return false;
    if (!INDENTED.test(this.path) || isBlank(old)) return true;
    return /^[ \t]*/.exec(old)?.[0] === /^[ \t]*/.exec(fresh)?.[0] || this.continuesBrackets(start);
  }

  /** Python ignores the indentation of a line inside brackets. */
  private continuesBrackets(index: number): boolean {
    if (!PYTHON.test(this.path)) return false;
    const above = this.before.slice(Math.max(0, index - 100), index);
    let depth = 0;
    for (const text of above.reverse()) {
      depth += depthChange(text.replace(/#.*/, ''));
      if (depth > 0) return true;
    }
    return false;
  }

  private beginsInString(lines: readonly string[], index: number): boolean {
    let inside = this.inString.get(lines);
    if (!inside) {
      inside = new Set();
      const text = lines.join('\n');
      let [line, lineEnd] = [0, lines[0]?.length ?? 0];
      for (const { 0: literal, index: at } of text.matchAll(SYNTAX[this.syntax].literals)) {
        for (; lineEnd < at + literal.length; lineEnd += (lines[++line]?.length ?? 0) + 1)
          if (lineEnd >= at && !literal.startsWith('/')) inside.add(line + 1);
      }
      this.inString.set(lines, inside);
    }
    return inside.has(index);
  }

  private tokensOf(text: string): string {
    const tokens = [...text.matchAll(SYNTAX[this.syntax].tokens)].map(([token, literal]) =>
      literal && this.syntax !== 'shell' ? plainLiteral(literal) : token,
    );
    const dropped = this.optionalBrackets(tokens);
    const code = tokens.filter((token, index) => token !== '\n' && !dropped.has(index));
    const isTrailingComma = (index: number): boolean => {
      const isTuple = PYTHON.test(this.path) && code[index - 2] === '(' && !/\w/.test(code[index - 3] ?? '');
      return code[index] === ',' && !isTuple && /^[)\]}>]?$/.test(code[index + 1] ?? '');
    };
    return code
      .map((token, index) => (code[index + 1] === ':' ? token.replace(/^"([\w$]+)"$/, '$1') : token))
      .filter((token, index) => token !== ';' && !isTrailingComma(index))
      .join('\0');
  }

  /** Parentheses around a whole expression or an arrow's one parameter, and Rust's braces around an arm or a closure. */
  private optionalBrackets(tokens: string[]): Set<number> {
    const dropped = new Set<number>();
    const open: { index: number; previous: string; hasComma: boolean }[] = [];
    let previous = '';
    for (const [index, token] of tokens.entries()) {
      const innermost = open.at(-1);
      if (/^[([{]$/.test(token)) open.push({ index, previous, hasComma: false });
      else if (token === ',' && innermost) innermost.hasComma = true;
      else if (/^[)\]}]$/.test(token) && innermost) {
        open.pop();
        const isWrapped = tokens[index + 1] === '\n' && INFIX.test(tokens[index + 2] ?? '');
        const next = tokens[index + (isWrapped ? 2 : 1)] ?? '';
        const beginsExpression =
          BEFORE_EXPRESSION.test(innermost.previous) ||
          (this.syntax === 'hashes' && BEFORE_PYTHON_EXPRESSION.test(innermost.previous));
        const isList = innermost.hasComma && innermost.previous !== 'import';
        const wrapsAll = beginsExpression && AFTER_EXPRESSION.test(next) && !isList;
        const isParameter = next === '=>' && index === innermost.index + 2;
        const isBody = this.syntax === 'rust' && token === '}' && /^(?:=>|\|\|?)$/.test(innermost.previous);
        if (isBody || (token === ')' && (wrapsAll || isParameter) && previous !== '('))
          dropped.add(innermost.index).add(index);
      }
      if (token !== '\n') previous = token;
    }
    return dropped;
  }
}

/** A string in double quotes with none of its quotes escaped, or a comment without its white space. */
function plainLiteral(literal: string): string {
  const quote = /^(?:"""|'''|["'])/.exec(literal)?.[0];
  if (quote) return `"${literal.slice(quote.length, -quote.length).replace(/\\(["'])/g, '$1')}"`;
  if (!literal.startsWith('`')) return literal.replace(/[ \t\n]+/g, '');
  return literal.replace(/\$\{[^}]*\}/g, (code) => code.replace(SYNTAX.slashes.literals, plainLiteral));
}
