import { GuardError } from '../../lib/errors.js';
import { datesIn } from './dates.js';
import { FRAMING_STEMS } from './english.js';
import { type Term, termsOf } from './terms.js';

const MAX_CHARACTERS = 2000;
const MINOR_WEIGHT = 0.3;
/** A longer run with no spaces is a sentence, in which a single character may be a word. */
const LONGEST_UNSPACED_WORD = 4;

export interface Question {
  /** Each term to look for, with how much it counts before its rarity is known. */
  weights: Map<string, number>;
  /** The terms of its meaningful words, in order. */
  sequence: string[];
}

export function parseQuestion(text: string): Question {
  if (text.length > MAX_CHARACTERS)
    throw new GuardError('too-large', `A question may have up to ${MAX_CHARACTERS} characters.`);
  const terms = termsOf(text);
  if (terms.length === 0) {
    throw new GuardError('usage', 'The question has no words to look for.', {
      hints: ['To find punctuation or symbols: session-guard history search <text>'],
    });
  }
  const ofKind = (wanted: Term['kind']): string[] =>
    terms.filter(({ kind }) => kind === wanted).map((term) => term.text);
  const [sequence, characters] = [ofKind('word'), ofKind('character')];
  const meaningful = [...sequence, ...ofKind('whole'), ...datesIn(text)];
  const weights = new Map(
    characters.length > LONGEST_UNSPACED_WORD ? characters.map((one) => [one, MINOR_WEIGHT]) : [],
  );
  for (const term of meaningful.length > 0 ? meaningful : ofKind('stop'))
    weights.set(term, FRAMING_STEMS.has(term) ? MINOR_WEIGHT : 1);
  return { weights, sequence };
}
