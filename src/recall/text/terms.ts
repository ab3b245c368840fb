// Turns text into the terms that are indexed and searched for. A change here needs a new `INDEX_FORMAT`.
import { STOP_WORDS, stem } from './english.js';

/** Scripts that put no space between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** A word, or an identifier or file name: words joined by `_`, `-` or `.`. Each repeat is bounded, to stay fast on encoded data. */
const ASCII_WORD = /[a-z\d]{1,200}(?:(?:_{1,3}|[.-])[a-z\d]{1,200}){0,12}/gi;
const ANY_WORD = /[\p{L}\p{N}\p{M}]{1,200}(?:(?:_{1,3}|[.-])[\p{L}\p{N}\p{M}]{1,200}){0,12}/gu;
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
const PART_BOUNDARY = /[_.-]+|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const LONGEST_TERM = 80;
const MAX_CACHED_WORDS = 100_000;

export interface Term {
  text: string;
  /** `whole` is an identifier with its parts joined; `character` is one of a longer run with no spaces. */
  kind: 'word' | 'stop' | 'whole' | 'character';
}

/** The words of `text`, as written. */
export function wordsOf(text: string): string[] {
  return text.match(patternFor(text)) ?? [];
}

/** The same, with where each begins. */
export function locatedWords(text: string): RegExpExecArray[] {
  return [...text.matchAll(patternFor(text))];
}

function patternFor(text: string): RegExp {
  return /[\u0080-\uffff]/.test(text) ? ANY_WORD : ASCII_WORD;
}

const cache = new Map<string, Term[]>();

/** `retryPolicies` and `RETRY_POLICY` both give the stems of `retry`, `policy` and `retrypolicy`. */
export function termsOfWord(word: string): Term[] {
  let terms = cache.get(word);
  if (!terms) {
    if (cache.size >= MAX_CACHED_WORDS) cache.clear();
    // V8 can store a match as a slice of the whole text, which the cache would then keep in memory.
    const copy = Buffer.from(word).toString();
    terms = analyse(copy).filter(({ text }) => text.length <= LONGEST_TERM);
    cache.set(copy, terms);
  }
  return terms;
}

export function termsOf(text: string): Term[] {
  return wordsOf(text).flatMap(termsOfWord);
}

function analyse(word: string): Term[] {
  if (PLAIN_WORD.test(word)) return [wordTerm(word.toLowerCase())];
  if (!/[\u0080-\uffff]/.test(word)) return identifierTerms(word);
  const unaccented = word
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
    .replace(/[^\p{L}\p{N}\p{M}]/gu, '_');
  // Splitting on a group puts the runs at the odd places.
  return unaccented
    .split(UNSPACED_RUN)
    .flatMap((piece, place) => (place % 2 ? unspacedTerms([...piece]) : identifierTerms(piece)));
}

function identifierTerms(word: string): Term[] {
  const parts = word
    .split(PART_BOUNDARY)
    .filter(Boolean)
    .map((part) => part.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter));
  const terms = parts.map(wordTerm);
  return parts.length > 1 ? [...terms, { text: stem(parts.join('')), kind: 'whole' }] : terms;
}

function wordTerm(word: string): Term {
  return { text: stem(word), kind: STOP_WORDS.has(word) ? 'stop' : 'word' };
}

/** Overlapping pairs find a word of any length with no dictionary. */
function unspacedTerms(characters: string[]): Term[] {
  if (characters.length === 1) return [{ text: characters.join(''), kind: 'word' }];
  const pairs = characters
    .slice(1)
    .map((second, place): Term => ({ text: characters[place] + second, kind: 'word' }));
  const ideographs = characters.filter((character) => /\p{sc=Han}|\p{sc=Hangul}/u.test(character));
  return [...pairs, ...ideographs.map((text): Term => ({ text, kind: 'character' }))];
}
