// Where a value ends: at its closing quote, at the end of its word or line, or at the end of its block.
import { lineAfter, lineBefore, matchAt, nextIndex, type Source, type Span } from './source.js';

/** A quote inside JSON is escaped, and a string may have a prefix, as in `$'…'` and `b"…"`. */
const OPENING_QUOTE = /(?:[$@]|[brfu]{1,2})?(\\{0,7})("\1"\1"|'''|["'`\u201c\u2018])/y;
/** What follows a quote that closes the string around the name, as in `input("Password: ")`. */
const AFTER_STRING = /^(?:$|\s|[,;:.)\]}]+(?:$|[\s"'\\{])|[+.,] ?[A-Za-z_$][\w.$]*(?:$|\s*[+.,;)(]))/;
const CLOSING: Record<string, string> = { '\u201c': '\u201d', '\u2018': '\u2019' };
const LONGEST_BLOCK_STRING = 20_000;

export interface Quoted extends Span {
  quote: string;
}

export function opensQuote(text: string, index: number): boolean {
  return matchAt(OPENING_QUOTE, text, index) !== null;
}

/** The inside of the string that opens at `index`. One that is never closed ends with its line. */
export function quotedAt({ text }: Source, index: number): Quoted | undefined {
  const [opening, escapes = '', quote = ''] = matchAt(OPENING_QUOTE, text, index) ?? [];
  if (!opening) return undefined;
  const start = index + opening.length;
  if (quote.length > 1) {
    const length = text.slice(start, start + LONGEST_BLOCK_STRING).indexOf(escapes + quote);
    return { start, end: length < 0 ? nextIndex(/[\r\n]/g, text, start) : start + length, quote };
  }
  if (AFTER_STRING.test(lineAfter(text, start))) return undefined;
  const closing = CLOSING[quote] ?? quote;
  let [end, backslashes] = [start, 0];
  for (; end < text.length && text[end] !== '\n' && text[end] !== '\r'; end++) {
    if (text[end] === (CLOSING[quote] && quote)) break;
    // Each layer of JSON doubles the backslashes, so their number tells the closing quote from an escaped one.
    if (text[end] === closing && backslashes % (2 * escapes.length + 2) === escapes.length) {
      // A shell and YAML each have ways to close a string and go on with it.
      const [goesOn] = matchAt(/'\\{1,2}''|'\\?"'\\?"'|''(?=\w)/y, text, end) ?? [];
      if (!goesOn) return { start, end: end - escapes.length, quote };
      end += goesOn.length - 1;
    }
    backslashes = text[end] === '\\' ? backslashes + 1 : 0;
  }
  return { start, end, quote };
}

/** White space, a quote that closes a string around the value, a tag, or the next command or pair. */
const WORD_END =
  /(?<!\\)\s|\\{0,7}["'`](?![\w$@#%^&*!+=-])|<\/|<br|(?:&&|\|\|)(?=\s)|;(?=[A-Za-z][\w ]{0,30}=)|,(?=[\w-]{1,40}=[^=])|\\?$/;
const PAIR_END = new RegExp(`${WORD_END.source}|&(?=[\\w.;[\\]-]{1,40}=)`);

/** How much of `text` is one unquoted word. In a query or a form, `&name=` ends it too. */
export function wordLength(text: string, inQuery = false): number {
  const word = text.slice(0, text.search(inQuery ? PAIR_END : WORD_END));
  // What closes a list, a call or a statement around the word is no part of it.
  let length = word.length - Number(word.endsWith('):'));
  const unopened = [
    ',',
    ';',
    ...['()', '[]', '{}'].flatMap(([open = '', close = '']) => (word.includes(open) ? [] : close)),
  ];
  while (length > 0 && unopened.includes(word.charAt(length - 1))) length--;
  return length;
}

/** The word at `start`, whose first `known` characters were seen in a window that may have cut it. */
export function wordAt({ view }: Source, start: number, known: number): Span {
  const cut = known > 0 && known === lineAfter(view, start).length;
  return { start, end: cut ? nextIndex(/[\s"'`]|\\"/g, view, start + known) : start + known };
}

/** A plain value of YAML or an INI file: the rest of the line, less a comment. */
export function restOfLine({ view }: Source, start: number): Span {
  let end = nextIndex(/[\r\n]|[ \t]#|\\?"[,}\]]/g, view, start);
  while (end > start && /\s/.test(view.charAt(end - 1))) end--;
  return { start, end };
}

/** The lines under the name at `index` that are indented further than it. */
export function blockUnder({ view }: Source, index: number): Span | undefined {
  const column = /^[\s-]*/.exec(lineBefore(view, index))?.[0].length ?? 0;
  let block: Span | undefined;
  for (let at = nextIndex(/\n/g, view, index); at < view.length; ) {
    const indent = matchAt(/[ \t]*/y, view, at + 1)?.[0].length ?? 0;
    if (indent <= column) break;
    const start = at + 1 + indent;
    at = nextIndex(/\n/g, view, start);
    let end = Math.min(
      at,
      start +
        view
          .slice(start, at)
          .concat('"}')
          .search(/(?<!\\)"[,}\]]/),
    );
    while (end > start && /\s/.test(view.charAt(end - 1))) end--;
    if (end > start) block = { start: block?.start ?? start, end };
  }
  return block;
}
