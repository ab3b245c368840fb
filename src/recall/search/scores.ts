// The first pass of ranking, which sees only ids. A passage scores for each term of the question that it holds,
// less for one that its neighbours hold, and a little for its whole conversation (by BM25).
import { addCount, type Counts, groupBy } from '../../lib/lists.js';
import { passageId, type Source, sourceOf } from '../index/database.js';
import { LANES, type Lane } from '../text/passages.js';
import type { Posting } from './postings.js';

/** What a term is worth by its distance in passages: a reply seldom repeats the words of its question. */
const BY_DISTANCE = [1, 0.6, 0.4, 0.2];
const REACH = BY_DISTANCE.length - 1;
const CONVERSATION_WEIGHT = 0.5;
const BM25 = { k1: 1.2, b: 0.75 };
/**
 * Each lane's weight in a term's document frequency, so that a word repeated in logs still counts as rare in speech.
 */
const LANE_WEIGHT: Record<Lane, number> = { speech: 1, output: 0.1 };

/** Each term's weight in the question, times its inverse document frequency. */
export function weighTerms(
  weights: Map<string, number>,
  postings: Posting[],
  sources: Source[],
): Map<string, number> {
  let all = 0;
  for (const source of sources) for (const lane of LANES) all += source[lane] * LANE_WEIGHT[lane];
  const holding: Counts = new Map();
  for (const { term, lane, count } of postings) addCount(holding, term, count * LANE_WEIGHT[lane]);
  return new Map(
    [...weights].map(([term, weight]) => {
      const count = Math.min(all, holding.get(term) ?? 0);
      return [term, weight * inverseFrequency(count, all)];
    }),
  );
}

/** The passages of a lane that hold any term, best first; of equals, the one indexed last. */
export function candidatesIn(
  lane: Lane,
  postings: Posting[],
  weights: Map<string, number>,
  sources: Source[],
): { id: number; score: number }[] {
  const searched = sources.filter((source) => source[lane] > 0);
  const meanLength = searched.reduce((sum, source) => sum + source[lane], 0) / searched.length;
  const bySource = new Map(
    searched.map((source) => [source.id, new SourceScores(passageId(source.id, lane, 0), source[lane])]),
  );
  for (const [term, weight] of weights) {
    const lists = postings.filter((one) => one.term === term && one.lane === lane).map(({ ids }) => ids);
    const groups = groupBy(([] as number[]).concat(...lists), (id) => bySource.get(sourceOf(id)));
    // The index may also hold sources that are not searched.
    groups.delete(undefined);
    const rarity = Math.min(weight, inverseFrequency(groups.size, searched.length));
    for (const [scores, ids] of groups) scores?.addTerm(ids, weight, rarity, meanLength);
  }
  const candidates: { id: number; score: number }[] = [];
  for (const { firstId, scores, holdsTerm, bonus } of bySource.values())
    for (let place = holdsTerm.indexOf(1); place >= 0; place = holdsTerm.indexOf(1, place + 1))
      candidates.push({ id: firstId + place, score: Math.fround((scores[place] as number) + bonus) });
  return candidates.sort((a, b) => b.score - a.score || b.id - a.id);
}

/** The scores of one source's passages in one lane. A question can touch 100,000, so they are kept in flat arrays. */
class SourceScores {
  readonly scores: Float32Array;
  readonly holdsTerm: Uint8Array;
  /** The score of the conversation as a whole, which each of its passages gets too. */
  bonus = 0;

  constructor(
    readonly firstId: number,
    length: number,
  ) {
    this.scores = new Float32Array(length);
    this.holdsTerm = new Uint8Array(length);
  }

  addTerm(ids: number[], weight: number, rarity: number, meanLength: number): void {
    const { scores } = this;
    // What each passage has had for this term, so that only its nearest occurrence counts.
    const credit = new Float32Array(scores.length);
    for (const id of ids) {
      const centre = (id - this.firstId) | 0;
      this.holdsTerm[centre] = 1;
      const last = Math.min(centre + REACH, scores.length - 1);
      for (let place = Math.max(0, centre - REACH); place <= last; place++) {
        const worth = weight * (BY_DISTANCE[Math.abs(place - centre)] as number);
        const gain = worth - (credit[place] as number);
        if (gain <= 0) continue;
        credit[place] = worth;
        scores[place] = (scores[place] as number) + gain;
      }
    }
    const damping = BM25.k1 * (1 - BM25.b + (BM25.b * scores.length) / meanLength);
    this.bonus += (CONVERSATION_WEIGHT * rarity * ids.length * (BM25.k1 + 1)) / (ids.length + damping);
  }
}

function inverseFrequency(holding: number, all: number): number {
  return Math.log(1 + (all - holding + 0.5) / (holding + 0.5));
}
