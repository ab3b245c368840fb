/** Expansion stops once it has produced this many characters, counting intermediate words. */
const MAX_CHARACTERS = 8 * 1024 * 1024;
const SEQUENCE = /^(?:(-?\d{1,15})\.\.(-?\d{1,15})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,15}))?$/;

/** Expands `a{b,c}` and `{1..3}` as a shell does. Words past `mostWords` are left out. */
export function expandBraces(text: string, mostWords: number): string[] {
  const words: string[] = [];
  const pending = [text];
  for (let work = 0; work < MAX_CHARACTERS && words.length < mostWords; ) {
    const word = pending.pop();
    if (word === undefined) break;
    const expanded = expandFirst(word, mostWords);
    if (expanded) pending.push(...expanded.reverse());
    else words.push(word);
    work += word.length * (expanded?.length ?? 1);
  }
  return words;
}

/** Expands the leftmost group that is a list or a sequence. */
function expandFirst(word: string, mostWords: number): string[] | undefined {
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
      const choices = items.length > 1 ? items : sequence(items[0] ?? '', mostWords);
      if (choices) first = { start, end: at + 1, choices };
    }
  }
  if (!first) return undefined;
  const [before, after] = [word.slice(0, first.start), word.slice(first.end)];
  return first.choices.slice(0, mostWords).map((choice) => before + choice + after);
}

function sequence(text: string, mostWords: number): string[] | undefined {
  const match = SEQUENCE.exec(text);
  if (!match) return undefined;
  const [, low = '', high = '', lowLetter, highLetter, step] = match;
  const from = lowLetter?.charCodeAt(0) ?? Number(low);
  const to = highLetter?.charCodeAt(0) ?? Number(high);
  const stride = (Number(step) || 1) * (from <= to ? 1 : -1);
  const width = /^0\d/.test(low) || /^0\d/.test(high) ? Math.max(low.length, high.length) : 0;
  const length = Math.min(Math.floor((to - from) / stride) + 1, mostWords);
  return Array.from({ length }, (_, index) => from + index * stride).map((value) =>
    lowLetter ? String.fromCharCode(value) : String(value).padStart(width, '0'),
  );
}
