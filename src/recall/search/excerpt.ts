import { oneLine } from '../../lib/text.js';
import { locatedWords, termsOfWord } from '../text/terms.js';

const WIDTH = 320;
const LEAD = 60;

/** The stretch of a passage that holds most of the question, on one printable line. */
export function excerptOf(passage: string, weights: Map<string, number>): string {
  const text = passage.replace(/\s+/g, ' ').trim();
  if (text.length <= WIDTH) return oneLine(text, WIDTH);
  const matches = locatedWords(text).flatMap(({ 0: word, index }) =>
    termsOfWord(word)
      .filter((term) => weights.has(term.text))
      // In a script with no spaces, one "word" can be longer than the excerpt.
      .map((term) => ({ term: term.text, at: index + Math.max(0, word.indexOf(term.text)) })),
  );
  let best = { at: 0, worth: 0 };
  for (const { at } of matches) {
    const near = new Set(
      matches.filter((other) => other.at >= at && other.at < at + WIDTH - 2 * LEAD).map(({ term }) => term),
    );
    const worth = [...near].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
    if (worth > best.worth) best = { at, worth };
  }
  const earliest = Math.min(best.at - LEAD, text.length - WIDTH + 1);
  if (earliest <= 0) return oneLine(text, WIDTH);
  const space = text.indexOf(' ', earliest);
  const start = space >= 0 && space < best.at ? space + 1 : earliest;
  return `…${oneLine(text.slice(start).replace(/^[\udc00-\udfff]/, ''), WIDTH - 1)}`;
}
