// A question can touch a hundred thousand passages, so their scores are kept in flat arrays, with no object for each.
import type { Source } from '../index/database.js';
import { passageId } from '../index/ids.js';
import type { Lane } from '../text/passages.js';

/** What a term is worth by its distance in passages: a reply seldom repeats the words of its question. */
const BY_DISTANCE = [1, 0.6, 0.4, 0.2];
const REACH = BY_DISTANCE.length - 1;

export interface Candidate {
  id: number;
  score: number;
}

/** One source's passages, which take the slots from `start` on. */
export interface Run {
  firstId: number;
  start: number;
  length: number;
  /** Added to the score of each of them. */
  bonus: number;
}

/** The scores of one lane's passages. */
export class Scoreboard {
  /** In the order of their ids. */
  readonly runs: Run[] = [];
  readonly #scores: Float32Array;
  /** What each passage has had for the present term, so that only its nearest occurrence counts. */
  readonly #credit: Float32Array;
  readonly #holdsTerm: Uint8Array;

  constructor(lane: Lane, sources: Source[]) {
    let size = REACH;
    for (const source of sources.filter((one) => one[lane] > 0).sort((a, b) => a.id - b.id)) {
      this.runs.push({ firstId: passageId(source.id, lane, 0), start: size, length: source[lane], bonus: 0 });
      // The gap keeps a term from reaching into the next conversation.
      size += source[lane] + REACH;
    }
    this.#scores = new Float32Array(size);
    this.#credit = new Float32Array(size);
    this.#holdsTerm = new Uint8Array(size);
  }

  /** Scores one term, given the ids that hold it, highest first. Returns how many of them each run has. */
  addTerm(ids: number[], weight: number): Map<Run, number> {
    this.#credit.fill(0);
    const counts = new Map<Run, number>();
    let next = 0;
    for (const run of this.runs.toReversed()) {
      let count = 0;
      for (; next < ids.length && (ids[next] as number) >= run.firstId; next++) {
        const place = (ids[next] as number) - run.firstId;
        // Past the run's end lie the ids of sources that are not searched.
        if (place >= run.length) continue;
        this.#spread(run.start + (place | 0), weight);
        count++;
      }
      if (count > 0) counts.set(run, count);
    }
    return counts;
  }

  #spread(centre: number, weight: number): void {
    const scores = this.#scores;
    const credit = this.#credit;
    this.#holdsTerm[centre] = 1;
    for (let slot = centre - REACH; slot <= centre + REACH; slot++) {
      const worth = weight * (BY_DISTANCE[Math.abs(slot - centre)] as number);
      const gain = worth - (credit[slot] as number);
      if (gain <= 0) continue;
      credit[slot] = worth;
      scores[slot] = (scores[slot] as number) + gain;
    }
  }

  /** The passages that hold a term, best first; of equals, the one indexed last. Call it once, after the last term. */
  *bestFirst(): Generator<Candidate> {
    const scores = this.#scores;
    const slots: number[] = [];
    let next = this.#holdsTerm.indexOf(1);
    for (const { start, length, bonus } of this.runs)
      for (; next >= 0 && next < start + length; next = this.#holdsTerm.indexOf(1, next + 1)) {
        scores[next] = (scores[next] as number) + bonus;
        slots.push(next);
      }
    for (const slot of slots.sort((a, b) => (scores[b] as number) - (scores[a] as number) || b - a)) {
      const { firstId, start } = this.runs.findLast((run) => run.start <= slot) as Run;
      yield { id: firstId + slot - start, score: scores[slot] as number };
    }
  }
}
