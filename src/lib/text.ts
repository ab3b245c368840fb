/** Control characters, line separators and the marks that reorder text; tab and newline are not here. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text safe for a terminal by spelling out whatever could move the cursor or restyle it. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Printable text on one line, cut to `width` characters. */
export function oneLine(text: string, width = 80): string {
  const line = printable(
    text
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, width * 2 + 2),
  );
  if (line.length <= width) return line;
  const characters = [...line];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : line;
}

/**
 * Outside text, such as a topic or a reason, inside a sentence of the guard's: one line in double quotes that
 * it cannot close, so that neither a model nor a terminal takes it for the guard's own words.
 */
export function quoted(text: string, width = 200): string {
  return JSON.stringify(oneLine(text, width));
}

/** Formats an id or a path for a message: unchanged if it is plain, and quoted if it could pass for a sentence. */
export function named(name: string): string {
  const readsAsName = printable(name) === name && !/[\t\n"]|[:.!?;]\s/.test(name);
  return readsAsName ? name : printable(JSON.stringify(name));
}

/**
 * Quotes every occurrence of `names` in a finished message. A cloned repository chooses its session ids, and they
 * appear in nearly every message, so they are quoted here once instead of at each use.
 */
export function withNamesQuoted(text: string, names: string[]): string {
  // A name of a character or two would match the message's own punctuation, and can say nothing.
  const longestFirst = names.filter((name) => name.trim().length > 2).sort((a, b) => b.length - a.length);
  return longestFirst.reduce(
    (said, name) =>
      [named(name), name, printable(name)]
        .reduce((parts, form) => parts.flatMap((part) => part.split(form)), [said])
        .join(named(name)),
    text,
  );
}

/** Outside text of several lines, each marked as a quotation. */
export function quotedLines(text: string): string {
  return printable(text.replace(/\r\n/g, '\n')).replace(/^/gm, '> ');
}

/** One line that Markdown shows as typed. */
export function markdownText(text: string, width = 200): string {
  return escapeMarkdown(oneLine(text, width));
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>&|~$#]/g, '\\$&');
}

/** Like `RegExp.escape`, which Node 20 lacks. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** One word for a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w./:@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * A session's id in a command that the reader may run. A clone chooses its folders' names, so one is quoted for the
 * shell, or left for the reader to fill in if a message cannot show it as it is. So is one with a single quote of
 * any kind, since sh and PowerShell escape those differently and the reader may use either.
 */
export function commandWord(id: string): string {
  return named(id) === id && !/['\u2018-\u201b]/.test(id) ? shellQuote(id) : '<id>';
}

/**
 * Cuts text into pieces of at most `most` characters: after the first of `breaks` that a piece has in its second
 * half, and never inside a surrogate pair.
 */
export function* splitText(text: string, most: number, breaks: string[] = []): Generator<string> {
  for (let start = 0; start < text.length; ) {
    let piece = text.slice(start, start + most);
    if (start + piece.length < text.length) {
      const mark = breaks.find((one) => piece.includes(one, most / 2));
      piece = mark
        ? piece.slice(0, piece.lastIndexOf(mark) + mark.length)
        : piece.replace(/[\ud800-\udbff]$/, '');
    }
    yield piece;
    start += piece.length;
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The last line of a list from which `omitted` items were left out, if any were. */
export function andMore(omitted: number): string[] {
  return omitted > 0 ? [`and ${omitted} more`] : [];
}

/** The first `most` items, each formatted by `show`, followed by `and N more` if any were left out. */
export function firstFew<T>(items: readonly T[], most: number, show: (item: T) => string = String): string[] {
  return [...items.slice(0, most).map((item) => show(item)), ...andMore(items.length - most)];
}

/** `firstFew` inside a sentence: `a, b, c and 2 more`. */
export function inlineList<T>(items: readonly T[], most: number, show?: (item: T) => string): string {
  const parts = firstFew(items, most, show);
  return [parts.slice(0, most).join(', '), ...parts.slice(most)].join(' ');
}

/** PowerShell ends a quoted string at a typographic quote too. */
export function powerShellQuote(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** One argument of a program in PowerShell, to which a comma makes a list and an `@` a splat. */
export function powerShellWord(text: string): string {
  return /^(?:[\w/][\w./-]*|-[\w-]+)$/.test(text) ? text : powerShellQuote(text);
}
