/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
}

export interface Source {
  text: string;
  /**
   * The text with each `\n`, `\r` and `\t` of a JSON string turned into the white space that it spells, at
   * the same positions. A tool's arguments are JSON, and the commands and files in them have lines too.
   */
  view: string;
}

/**
 * Only this many characters are examined to judge a value. It is read to its end only when it will be masked, and
 * is then skipped. That keeps the time linear, however many names a line holds.
 */
const WINDOW = 200;
const UNESCAPED: Record<string, string> = { '\\n': ' \n', '\\r': '  ', '\\t': '  ' };

export function sourceOf(text: string): Source {
  if (!/\\[nrt]/.test(text)) return { text, view: text };
  let inString = false;
  const view = text.replace(/\\.|["\n]/g, (found) => {
    if (found.length === 1) inString = found === '"' && !inString;
    return (inString && UNESCAPED[found]) || found;
  });
  return { text, view };
}

/** The rest of the line from `index`, up to `WINDOW` characters. */
export function lineAfter(text: string, index: number): string {
  const window = text.slice(index, index + WINDOW);
  const lineEnd = window.search(/[\r\n]/);
  return lineEnd < 0 ? window : window.slice(0, lineEnd);
}

/** The line before `index`, up to `WINDOW` characters. */
export function lineBefore(text: string, index: number): string {
  const window = text.slice(Math.max(0, index - WINDOW), index);
  return window.slice(window.lastIndexOf('\n') + 1);
}

/** What a sticky pattern matches at `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where a global pattern next matches, or the end of the text. */
export function nextIndex(pattern: RegExp, text: string, from: number): number {
  return matchAt(pattern, text, from)?.index ?? text.length;
}

/** Calls `read` at each match of a global pattern, and goes on after the last span that it gave. */
export function scan(
  pattern: RegExp,
  text: string,
  read: (match: RegExpExecArray) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (let match = matchAt(pattern, text, 0); match; ) {
    const span = read(match);
    if (span && span.end > span.start) spans.push(span);
    match = matchAt(pattern, text, Math.max(match.index + match[0].length, span?.end ?? 0));
  }
  return spans;
}
