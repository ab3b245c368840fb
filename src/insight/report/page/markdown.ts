// markdown-it parses, and its tokens become elements here. No HTML is ever made or parsed, and nothing is fetched.
import MarkdownIt, { type StateInline, type Token } from 'markdown-it';
import { h } from './dom.js';

const PLAIN_TAGS = new Set('p ul li blockquote table thead tbody tr strong em s'.split(' '));

/** A drive, a `.` or `..`, or a name, and then backslashes of which the first is single, as in `C:\temp\_cache`. */
const WINDOWS_PATH = /^(?:[A-Za-z]:\\(?!\\)|(?:\\\\)?[^\s\\]*\\[\p{L}\p{N}])/u;
const LONGEST_PATH = 260;
/** What comes before and after a run of `*` in a product such as `2*3`, or in a glob. The space stands for the run. */
const AROUND_STARS = /[\da-z)\]] [\da-z([]|\/ (?:[/\w]|\.\w)|\w \//i;
/** Underscores that are part of a file's name, as in `src/_app_.tsx`, or of a name such as `__init__`. */
const WITH_UNDERSCORES = /\/_|_\/|_\.\w|__[a-z]\w*__/;

const parser = new MarkdownIt({ html: false, breaks: true });
parser.inline.ruler.before('escape', 'windows-path', keepBackslashInPath);
parser.inline.ruler.before('emphasis', 'code-marks', keepMarksInCode);

export function markdown(source: string): HTMLElement {
  const root = h('div.markdown');
  build(root, parser.parse(source, {}));
  return root;
}

/** To Markdown `\_` is an escaped `_`. In a Windows path that nobody escaped, the backslash is meant. */
function keepBackslashInPath(state: StateInline, silent: boolean): boolean {
  const { src, pos } = state;
  if (src[pos] !== '\\' || src[pos + 1] === '\n') return false;
  const before = wordBefore(state, /[\s("'*]/);
  const [after] = src.slice(pos, pos + LONGEST_PATH).split(/\s/, 1);
  const word = `${before}${after}`;
  // A doubled backslash within it shows that it was escaped for Markdown.
  if (!WINDOWS_PATH.test(word) || word.includes('\\\\', 1)) return false;
  // An underscore is taken along, or `\__pycache__` would be bold.
  const [literal = '\\'] = /^\\_*/.exec(src.slice(pos, Math.min(state.posMax, pos + LONGEST_PATH))) ?? [];
  return takeAsText(state, literal, silent);
}

/** Agents write paths, globs and arithmetic without backticks, and mean no emphasis by the `_` and `*` in them. */
function keepMarksInCode(state: StateInline, silent: boolean): boolean {
  const { src, pos } = state;
  const rest = src.slice(pos, Math.min(state.posMax, pos + LONGEST_PATH));
  const [marks] = /^(?:\*+|_+)/.exec(rest) ?? [];
  if (!marks) return false;
  const before = wordBefore(state, /\s/);
  const [after] = rest.slice(marks.length).split(/\s/, 1);
  const isCode = marks.startsWith('*')
    ? AROUND_STARS.test(`${before} ${after}`)
    : WITH_UNDERSCORES.test(`${before}${marks}${after}`);
  return isCode && takeAsText(state, marks, silent);
}

function wordBefore({ src, pos }: StateInline, separator: RegExp): string | undefined {
  const before = src.slice(Math.max(0, pos - LONGEST_PATH), pos);
  return before.split(separator).at(-1);
}

function takeAsText(state: StateInline, text: string, silent: boolean): true {
  if (!silent) state.pending += text;
  state.pos += text.length;
  return true;
}

function build(root: HTMLElement, tokens: Token[]): void {
  let parent = root;
  // The paragraphs of a tight list are hidden.
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    if (token.nesting > 0) parent = parent.appendChild(container(token));
    else if (token.nesting < 0) parent = parent.parentElement ?? root;
    else if (token.type === 'inline') build(parent, token.children ?? []);
    else parent.append(leaf(token));
  }
}

function container(token: Token): HTMLElement {
  const { tag } = token;
  if (tag === 'a') return link(String(token.attrGet('href')));
  if (tag === 'ol') return h('ol', { start: token.attrGet('start') ?? undefined });
  if (tag === 'th' || tag === 'td') {
    const [, textAlign = ''] = String(token.attrGet('style')).split(':');
    return h(tag, { style: { textAlign } });
  }
  // The page's own headings take the first three levels.
  if (/^h\d$/.test(tag)) return h('h4');
  return h(PLAIN_TAGS.has(tag) ? tag : 'span');
}

/** Only a web address can be followed. Any other is given as the text's title. */
function link(href: string): HTMLElement {
  if (!/^https?:\/\//i.test(href)) return h('span', { title: href });
  return h('a', { href, title: href, target: '_blank', rel: 'noopener noreferrer' });
}

function leaf(token: Token): Node | string {
  const { type, content } = token;
  if (type === 'fence' || type === 'code_block') return h('pre', content);
  if (type === 'code_inline') return h('code', content);
  if (type === 'softbreak' || type === 'hardbreak') return h('br');
  if (type === 'hr') return h('hr');
  if (type === 'image') return h('span.quiet', `[image: ${content || 'untitled'}, ${token.attrGet('src')}]`);
  return content;
}
