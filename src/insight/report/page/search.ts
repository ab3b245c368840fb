import { type Session, sessions } from './data.js';

/**
 * Keys left out of the search: times, enumerations, and links to other sessions, which would match those sessions'
 * topics.
 */
const UNSEARCHED = new Set('at start end previous next replacedBy kind outcome certainty'.split(' '));

/** Built on the first search, so that opening a large report does not pay for it. */
const searchTexts = new Map<Session, string>();

/** Several parts of the page ask for the matches of each view. */
let latest = { filter: '', state: '', found: sessions };

function wordsOf(filter: string): string[] {
  return filter.toLowerCase().split(/\s+/).filter(Boolean);
}

/** Every string in a value, each once, in lower case. So whatever the data holds of a session can be found. */
function textOf(value: unknown): string {
  const strings = new Set<string>();
  const collect = (part: unknown): void => {
    if (typeof part === 'string') strings.add(part);
    else if (Array.isArray(part)) {
      for (const inner of part) if (typeof inner !== 'number') collect(inner);
    } else if (part && typeof part === 'object')
      for (const [key, inner] of Object.entries(part)) if (!UNSEARCHED.has(key)) collect(inner);
  };
  collect(value);
  return [...strings].join('\n').toLowerCase();
}

function searchText(session: Session): string {
  const text = searchTexts.get(session) ?? textOf(session);
  searchTexts.set(session, text);
  return text;
}

/** Whether the filter is the item's whole path or name, or the last parts of it. */
function isNamed(item: unknown, filter: string): boolean {
  const { path, name = path } = item as { path?: string; name?: string };
  return name !== undefined && `/${name}`.toLowerCase().endsWith(`/${filter.trim().toLowerCase()}`);
}

/** 0 for a session with this very topic, 1 for one with a file of this name, 2 for a topic that holds it, else 3. */
function rankOf({ topic, artifacts, changed }: Session, filter: string): number {
  const [title, wanted] = [wordsOf(topic).join(' '), wordsOf(filter).join(' ')];
  if (title === wanted) return 0;
  const files = changed.reviews[0]?.groups.flatMap(({ rows, formatted }) => [...rows, ...formatted.rows]);
  if ([...artifacts, ...(files ?? [])].some((file) => isNamed(file, filter))) return 1;
  return title.includes(wanted) ? 2 : 3;
}

export function isExactMatch(session: Session, filter: string): boolean {
  return rankOf(session, filter) < 2;
}

/** The sessions in that state, if one is given, that hold every word of the filter. The best matches come first. */
export function matchingSessions({ filter, state }: { filter: string; state: string }): readonly Session[] {
  if (filter === latest.filter && state === latest.state) return latest.found;
  const words = wordsOf(filter);
  const found = sessions.filter(
    (session) =>
      (!state || session.state === state) && words.every((word) => searchText(session).includes(word)),
  );
  if (words.length > 0) {
    const ranks = new Map(found.map((session) => [session, rankOf(session, filter)]));
    found.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
  }
  latest = { filter, state, found };
  return found;
}

/**
 * The items of a session that match the filter, by the strings in what `describe` returns. A word of the filter is
 * ignored if no item contains it, or if it is part of the session's id or topic.
 */
export function narrowed<T>(
  session: Session,
  filter: string,
  items: T[],
  describe: (item: T) => unknown = (item) => item,
): T[] {
  const heading = textOf([session.id, session.topic]);
  const words = wordsOf(filter).filter((word) => !heading.includes(word));
  if (words.length === 0) return items;
  const texts = items.map((item) => textOf(describe(item)));
  const found = words.filter((word) => texts.some((text) => text.includes(word)));
  const picked = items.filter((_, index) => found.every((word) => texts[index]?.includes(word)));
  picked.sort((a, b) => Number(isNamed(b, filter)) - Number(isNamed(a, filter)));
  return picked.length > 0 ? picked : items;
}
