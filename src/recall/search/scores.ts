// The first pass of ranking, which sees only ids. A passage scores for each term of the question that it holds,
// less for one that its neighbours hold, and a little for its whole conversation (by BM25).
import type { Source } from '../index/database.js';
import { LANES, type Lane } from '../text/passages.js';
import type { Posting } from './postings.js';
import { type Candidate, Scoreboard } from './scoreboard.js';

const CONVERSATION_WEIGHT = 0.5;
const BM25 = { k1: 1.2, b: 0.75 };
/** In judging how rare a term is, so that logs which repeat a word do not make it worthless in speech. */
const LANE_WEIGHT: Record<Lane, number> = { speech: 1, output: 0.1 };

/** Each term's weight in the question, times its inverse document frequency. */
export function weighTerms(
  weights: Map<string, number>,
  postings: Posting[],
  sources: Source[],
): Map<string, number> {
  let all = 0;
  for (const source of sources) for (const lane of LANES) all += source[lane] * LANE_WEIGHT[lane];
  const holding = new Map<string, number>();
  for (const { term, lane, count } of postings)
    holding.set(term, (holding.get(term) ?? 0) + count * LANE_WEIGHT[lane]);
  return new Map(
    [...weights].map(([term, weight]) => {
      const count = Math.min(all, holding.get(term) ?? 0);
      return [term, weight * inverseFrequency(count, all)];
    }),
  );
}

/** The passages of a lane that hold any term, best first. */
export function candidatesIn(
  lane: Lane,
  postings: Posting[],
  weights: Map<string, number>,
  sources: Source[],
): Iterable<Candidate> {
  const board = new Scoreboard(lane, sources);
  const { runs } = board;
  const meanLength = runs.reduce((sum, { length }) => sum + length, 0) / runs.length;
  for (const [term, weight] of weights) {
    // A later view has higher ids.
    const lists = postings.filter((one) => one.term === term && one.lane === lane).reverse();
    const counts = board.addTerm(([] as number[]).concat(...lists.map(({ ids }) => ids)), weight);
    const rarity = Math.min(weight, inverseFrequency(counts.size, runs.length));
    for (const [run, count] of counts) {
      const damping = BM25.k1 * (1 - BM25.b + (BM25.b * run.length) / meanLength);
      run.bonus += (CONVERSATION_WEIGHT * rarity * count * (BM25.k1 + 1)) / (count + damping);
    }
  }
  return board.bestFirst();
}

function inverseFrequency(holding: number, all: number): number {
  return Math.log(1 + (all - holding + 0.5) / (holding + 0.5));
}
