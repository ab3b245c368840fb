// The second pass of ranking, which sees the text of the best candidates.
import { termsOf } from '../text/terms.js';

const PHRASE_WEIGHT = 0.4;
/** Each further hit from one conversation has its score multiplied by this once more. */
const REPEAT_WEIGHT = 0.6;
/** Tool output ranks above speech only if it matches this many times better, as the text of an error can. */
const OUTPUT_HANDICAP = 2.5;

export interface Scored {
  score: number;
  /** Its conversation, or its file. */
  group: string;
  at: string;
}

/** A reward for words that follow each other as in the question, which is how a path or an error is told apart. */
export function phraseScore(text: string, sequence: string[], weights: Map<string, number>): number {
  const pairs = new Map<string, number>();
  sequence.slice(1).forEach((second, place) => {
    const first = sequence[place] as string;
    pairs.set(`${first} ${second}`, Math.min(weights.get(first) ?? 0, weights.get(second) ?? 0));
  });
  if (pairs.size === 0) return 0;
  const words = termsOf(text).filter(({ kind }) => kind === 'word');
  const inText = new Set(words.map((word, place) => `${words[place - 1]?.text ?? ''} ${word.text}`));
  const score = [...pairs].reduce((sum, [pair, weight]) => sum + (inText.has(pair) ? weight : 0), 0);
  return PHRASE_WEIGHT * score;
}

export function orderHits<T extends Scored>(speech: T[], output: T[], limit: number): T[] {
  const [said, printed] = [varied(speech), varied(output)];
  const bestOf = (hits: T[]): number => hits.reduce((best, { score }) => Math.max(best, score), 0);
  const [bestOutput] = printed;
  const hits: T[] = [];
  while (hits.length < limit) {
    const next = (printed[0] && printed[0].score > OUTPUT_HANDICAP * bestOf(said) ? printed : said).shift();
    if (!next) break;
    hits.push(next);
  }
  // If partial matches in speech have filled the list, the best match overall still gets the last place.
  if (limit > 1 && bestOutput && !hits.includes(bestOutput) && bestOutput.score > bestOf(speech))
    hits.splice(-1, 1, bestOutput);
  return hits;
}

/** Best first, but so that one long conversation does not fill the list. On a tie, the later passage comes first. */
function varied<T extends Scored>(hits: T[]): T[] {
  const repeats = new Map<string, number>();
  return hits
    .toSorted((a, b) => b.score - a.score || Number(b.at > a.at) - Number(b.at < a.at))
    .map((hit) => {
      const count = repeats.get(hit.group) ?? 0;
      repeats.set(hit.group, count + 1);
      return { hit, worth: hit.score * REPEAT_WEIGHT ** count };
    })
    .sort((a, b) => b.worth - a.worth)
    .map(({ hit }) => hit);
}
