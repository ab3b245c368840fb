import type { Role } from '../../history/journal/types.js';
import { passageId } from '../index/database.js';
import type { IndexView } from '../index/open.js';
import { type Lane, roleTerm } from '../text/passages.js';

/** Reading ids is most of a question's cost, so this many are shared among its terms in each lane. */
const BUDGET: Record<Lane, number> = { speech: 40_000, output: 12_000 };
const MIN_PER_TERM = 1500;
/**
 * Only the newest ids of a common term are read. Up to this many older passages that hold a rare term are checked for
 * it too.
 */
const MAX_ANCHORS = 2000;

/** The passages of one lane that hold one term. */
export interface Posting {
  term: string;
  lane: Lane;
  /** Highest first. */
  ids: number[];
  /** How many passages hold it. An estimate if the term is too common for all its ids to be read. */
  count: number;
}

/** `isNarrowed` says that the view has fewer sources than its database. */
export function readPostings(
  { database, sources }: IndexView,
  lane: Lane,
  terms: string[],
  role: Role | undefined,
  isNarrowed: boolean,
): Posting[] {
  if (!sources.some((source) => source[lane] > 0)) return [];
  const among = isNarrowed ? sources.map(({ id }) => id) : undefined;
  const end = passageId(sources.reduce((last, { id }) => Math.max(last, id), 0) + 1, 'speech', 0);
  const most = Math.max(MIN_PER_TERM, Math.floor(BUDGET[lane] / terms.length));
  const ofRole = role ? `${quote(roleTerm(role))} AND ` : '';
  const matching = (expression: string, limit: number, below = end): number[] =>
    database.matching(lane, ofRole + expression, limit, below, among);

  const postings = terms.map((term): Posting => {
    const ids = matching(quote(term), most);
    return { term, lane, ids, count: ids.length };
  });
  const common = postings.filter(({ ids }) => ids.length === most);
  const rarest = rarestOf(postings.filter(({ ids }) => ids.length > 0 && ids.length < most));
  const joined = (some: Posting[], operator: string): string =>
    `(${some.map(({ term }) => quote(term)).join(operator)})`;
  const oldestRead = ({ ids }: Posting): number => ids[most - 1] ?? 0;
  // With no rare term to go by, the best of the older passages are those that hold every term.
  const holdingAll =
    rarest.length === 0 && common.length > 1
      ? matching(joined(common, ' AND '), MAX_ANCHORS, Math.max(...common.map(oldestRead)))
      : [];
  for (const posting of common) {
    const oldest = oldestRead(posting);
    posting.count = most / shareFrom(sources, lane, oldest);
    const older =
      rarest.length > 0
        ? matching(`${quote(posting.term)} AND ${joined(rarest, ' OR ')}`, MAX_ANCHORS, oldest)
        : holdingAll.filter((id) => id < oldest);
    posting.ids = posting.ids.concat(older);
  }
  return postings;
}

function rarestOf(postings: Posting[]): Posting[] {
  let total = 0;
  return postings
    .toSorted((a, b) => a.count - b.count)
    .filter(({ count }) => {
      total += count;
      return total <= MAX_ANCHORS;
    });
}

/** The share of a lane's passages whose id is `id` or higher. */
function shareFrom(sources: IndexView['sources'], lane: Lane, id: number): number {
  let [from, all] = [0, 0];
  for (const source of sources) {
    all += source[lane];
    from += Math.max(0, Math.min(source[lane], passageId(source.id, lane, source[lane]) - id));
  }
  return Math.max(1, from) / all;
}

/** A term holds no quotation mark, and in quotes none is taken for an operator. */
function quote(term: string): string {
  return `"${term}"`;
}
