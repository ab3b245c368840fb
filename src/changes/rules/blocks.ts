// The block structure of code, as far as indentation and brackets show it in any language.

const CLOSER = /^[ \t]*(?:[)\]}]|<\/|(?:end|fi|done|esac)\b)/;
const CONTINUATION = /^[ \t]*(?:\{|\.\w|(?:else|elif|elsif|except|catch|finally|rescue)\b)/;
const ANNOTATION = /^[ \t]*(?:@\w|#|\/\/|\/\*|\*|--)/;
/** An apostrophe after `&` or `<` begins a lifetime in Rust. */
const STRINGS = /"(?:[^"\\]|\\.){0,500}"|(?<![&<])'(?![a-z]>)(?:[^'\\]|\\.){0,500}'/g;

/** A table's heading and a key, in TOML and INI files. */
const SECTION = /^\[\[?[\w."' -]+\]\]?\s*$/;
const SETTING = /^[\w."-]+\s*=/;
const LIST_ITEM = /^[ \t]*-(?:\s|$)/;

const MAX_ABOVE = 200;

export function isBlank(text: string): boolean {
  return /^[ \t\r]*$/.test(text);
}

/** Whether a line has content of its own. Blank lines, lone brackets and keywords such as `end` do not. */
export function isSignificant(text: string): boolean {
  return /[\w\x80-\xff]/.test(text) && !/^\s*(?:end|fi|done|esac)\s*$/.test(text);
}

/** A comment or a decorator, which belongs to the line below it. */
export function isAnnotation(text: string): boolean {
  return ANNOTATION.test(text);
}

/** Whether a line can only follow an earlier part of its statement, like `}` or `else`. */
export function continuesAbove(text: string): boolean {
  return CLOSER.test(text) || CONTINUATION.test(text);
}

/** Whether a line that follows these whole statements would be read as a part of the last one. */
export function extendsLast(texts: readonly string[], next: string): boolean {
  const indent = indentOf(texts[0] ?? '');
  if (indentOf(next) !== indent) return indentOf(next) > indent;
  if (SETTING.test(next)) return texts.some((text) => SECTION.test(text));
  if (!LIST_ITEM.test(next)) return continuesAbove(next);
  // YAML lets a list stand at the level of its key.
  return /:\s*$/.test(texts.findLast((text) => indentOf(text) === indent && !LIST_ITEM.test(text)) ?? '');
}

export function indentOf(text: string): number {
  let width = 0;
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) width += text[at] === ' ' ? 1 : 8;
  return width;
}

/** How many more brackets and block comments a line opens than it closes. */
export function depthChange(text: string): number {
  let depth = 0;
  for (const mark of text.replace(STRINGS, '').match(/[()[\]{}]|\/\*|\*\//g) ?? [])
    depth += ')]}'.includes(mark) || mark === '*/' ? -1 : 1;
  return depth;
}

/** Whether the lines are whole statements or blocks: they close what they open, and begin at their outermost level. */
export function isWhole(texts: readonly string[]): boolean {
  const lines = texts.filter((text) => !isBlank(text));
  const [first = ''] = lines;
  let depth = 0;
  for (const text of lines) {
    depth += depthChange(text);
    if (depth < 0 || indentOf(text) < indentOf(first)) return false;
  }
  return depth === 0 && !CLOSER.test(first);
}

/** Whether each line could stand in the other's place without changing the blocks around it. */
export function haveSameShape(a: readonly string[], b: readonly string[]): boolean {
  const isLike = (text: string, other = ''): boolean =>
    indentOf(text) === indentOf(other) && depthChange(text) === depthChange(other);
  return a.length === b.length && a.every((text, index) => isLike(text, b[index]));
}

/** The index after the last line of the block that the line at `start` opens; `start + 1` if it opens none. */
export function blockEnd(texts: readonly string[], start: number): number {
  const indent = indentOf(texts[start] ?? '');
  let end = start + 1;
  for (let at = end; at < texts.length; at++) {
    const text = texts[at] as string;
    if (isBlank(text)) continue;
    if (indentOf(text) < indent || (indentOf(text) === indent && !continuesAbove(text))) break;
    end = at + 1;
  }
  return end;
}

/** The words of the lines that open the blocks around the one at `index`, as far as they are within reach. */
export function scopeOf(texts: readonly string[], index: number): string {
  let indent = indentOf(texts[skipBlanks((at) => texts[at], index, 1)] ?? '');
  let words = '';
  for (let at = index - 1; at >= Math.max(0, index - MAX_ABOVE) && indent > 0; at--) {
    const text = texts[at] as string;
    if (indentOf(text) >= indent || !isSignificant(text)) continue;
    indent = indentOf(text);
    words += text.replace(/\W/g, '');
  }
  return words;
}

/** The index of the nearest line that is not blank, from `start` on in one direction. It may be outside the file. */
export function skipBlanks(textAt: (index: number) => string | undefined, start: number, by: 1 | -1): number {
  let at = start;
  while (isBlank(textAt(at) ?? '.')) at += by;
  return at;
}

/** The penalty for a hunk boundary just above line `at`. It is lowest between top-level blocks. */
export function cutCost(texts: readonly string[], at: number): number {
  const [above = '', below = ''] = [texts[at - 1], texts[at]];
  const next = texts[skipBlanks((index) => texts[index], at, 1)] ?? '';
  const cost = indentOf(next) + (continuesAbove(next) ? 8 : 0);
  if (isBlank(above) || isBlank(below)) return cost;
  return cost + (isAnnotation(above) ? 8 : 2);
}

/** The name in a line that declares or calls a function. */
export function declaredName(text: string): string | undefined {
  return /\b(\w+)(?:<[^<>]*>)?\(/.exec(text)?.[1];
}

/** Whether most of the words of two lines are the same. */
export function areSimilar(a: string, b: string): boolean {
  const [left, right] = [new Set(a.match(/\w+/g)), new Set(b.match(/\w+/g))];
  return 2 * [...left].filter((word) => right.has(word)).length > Math.max(left.size, right.size);
}
