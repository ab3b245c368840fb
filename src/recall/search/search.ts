import type { Role } from '../../history/journal/types.js';
import { sourceOf } from '../index/database.js';
import type { IndexView } from '../index/open.js';
import { LANES, type Lane } from '../text/passages.js';
import type { Question } from '../text/question.js';
import type { RecallHit } from '../types.js';
import { excerptOf } from './excerpt.js';
import { orderHits, phraseScore, type Scored } from './order.js';
import { readPostings } from './postings.js';
import { candidatesIn, weighTerms } from './scores.js';

/** How many candidates are read beyond the limit, so that the list can vary. */
const SPARE_CANDIDATES: Record<Lane, number> = { speech: 40, output: 10 };
/** Candidates from one conversation are capped at the limit or this, whichever is larger, to leave room for others. */
const MIN_PER_GROUP = 10;
/** How many of the best are checked for phrases. */
const PHRASE_CANDIDATES: Record<Lane, number> = { speech: 20, output: 10 };

type ViewedSource = IndexView['sources'][number];

export interface Search {
  question: Question;
  limit: number;
  /** A moment in ISO form. */
  since?: string;
  role?: Role;
  wants(source: ViewedSource): boolean;
}

interface Found extends Scored {
  source: ViewedSource;
  role: Role | null;
  text: string;
}

export function search(all: IndexView[], { question, limit, since = '', role, wants }: Search): RecallHit[] {
  const views = all.map(({ database, sources }) => ({
    database,
    sources: sources.filter((source) => source.lastAt >= since && wants(source)),
  }));
  const sources = views.flatMap((view) => view.sources);
  const postings = views.flatMap((view, place) => {
    const isNarrowed = view.sources.length !== all[place]?.sources.length;
    return LANES.flatMap((lane) => readPostings(view, lane, [...question.weights.keys()], role, isNarrowed));
  });
  const weights = weighTerms(question.weights, postings, sources);
  const homes = new Map(
    views.flatMap(({ database, sources }) => sources.map((source) => [source.id, { database, source }])),
  );

  // Match tool output on the main terms only: a word such as "decide" in a question is no clue in a log.
  const major = new Map([...weights].filter(([term]) => question.weights.get(term) === 1));
  const weightsIn = { speech: weights, output: major.size > 0 ? major : weights };

  const bestIn = (lane: Lane): Found[] => {
    const weights = weightsIn[lane];
    const found: Found[] = [];
    const taken = new Map<string, Set<string>>();
    for (const { id, score } of candidatesIn(lane, postings, weights, sources)) {
      const home = homes.get(sourceOf(id));
      if (!home) continue;
      const { database, source } = home;
      const group = source.conversation ?? source.name;
      const texts = taken.get(group) ?? new Set();
      const passage = texts.size < Math.max(limit, MIN_PER_GROUP) ? database.passage(id) : undefined;
      if (!passage || passage.at < since || texts.has(passage.text)) continue;
      taken.set(group, texts.add(passage.text));
      const phrases =
        found.length < PHRASE_CANDIDATES[lane] ? phraseScore(passage.text, question.sequence, weights) : 0;
      found.push({ ...passage, source, group, score: score + phrases });
      if (found.length === limit + SPARE_CANDIDATES[lane]) break;
    }
    return found;
  };
  return orderHits(bestIn('speech'), bestIn('output'), limit).map((found) => hitOf(found, weights));
}

function hitOf({ source, at, role, text }: Found, weights: Map<string, number>): RecallHit {
  const { file, conversation, agent } = source;
  const path = file.kind === 'message' ? null : file.name;
  const excerpt = excerptOf(text, weights);
  return { kind: file.kind, session: file.session?.id ?? null, conversation, agent, at, role, path, excerpt };
}
