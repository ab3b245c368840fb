import { BOUNDS } from './bounds.js';

const SEQUENCE = /^(?:(-?\d{1,15})\.\.(-?\d{1,15})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,15}))?$/;

/** `a{b,c}` and `{1..3}`, in unquoted text. Only the first words are given if there are very many. */
export function expandBraces(text: string): string[] {
  const words: string[] = [];
  const pending = [text];
  for (let work = 0; work < BOUNDS.characters && words.length < BOUNDS.braceWords; ) {
    const word = pending.pop();
    if (word === undefined) break;
    const expanded = expandFirst(word);
    if (expanded) pending.push(...expanded.reverse());
    else words.push(word);
    work += word.length * (expanded?.length ?? 1);
  }
  return words;
}

/** Expands the leftmost group that is a list or a sequence. */
function expandFirst(word: string): string[] | undefined {
  const open: number[][] = [];
  let first: { start: number; end: number; choices: string[] } | undefined;
  for (let at = 0; at < word.length; at++) {
    if (word[at] === '\\') at++;
    else if (word[at] === '{') open.push([at]);
    else if (word[at] === ',') open.at(-1)?.push(at);
    else if (word[at] === '}') {
      const cuts = open.pop();
      const start = cuts?.[0];
      if (!cuts || start === undefined || (first && first.start < start)) continue;
      const items = cuts.map((cut, index) => word.slice(cut + 1, cuts[index + 1] ?? at));
      const choices = items.length > 1 ? items : sequence(items[0] ?? '');
      if (choices) first = { start, end: at + 1, choices };
    }
  }
  if (!first) return undefined;
  const [before, after] = [word.slice(0, first.start), word.slice(first.end)];
  return first.choices.slice(0, BOUNDS.braceWords).map((choice) => before + choice + after);
}

function sequence(text: string): string[] | undefined {
  const match = SEQUENCE.exec(text);
  if (!match) return undefined;
  const [, low = '', high = '', lowLetter, highLetter, step] = match;
  const from = lowLetter?.charCodeAt(0) ?? Number(low);
  const to = highLetter?.charCodeAt(0) ?? Number(high);
  const stride = (Number(step) || 1) * (from <= to ? 1 : -1);
  const width = /^0\d/.test(low) || /^0\d/.test(high) ? Math.max(low.length, high.length) : 0;
  const length = Math.min(Math.floor((to - from) / stride) + 1, BOUNDS.braceWords);
  return Array.from({ length }, (_, index) => from + index * stride).map((value) =>
    lowLetter ? String.fromCharCode(value) : String(value).padStart(width, '0'),
  );
}
