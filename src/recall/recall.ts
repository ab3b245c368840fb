import type { Guard } from '../agents/guard.js';
import { shortName } from '../agents/identity.js';
import type { Role } from '../history/journal/types.js';
import { readingFilter } from '../history/sharing.js';
import { GuardError } from '../lib/errors.js';
import { quoted } from '../lib/text.js';
import { parseSince } from '../lib/time.js';
import { findSession } from '../sessions/store.js';
import { loadSqlite } from '../workspace/sqlite.js';
import type { Source } from './index/database.js';
import { withIndex } from './index/open.js';
import { search } from './search/search.js';
import { roleTerm } from './text/passages.js';
import { parseQuestion } from './text/question.js';
import type { RecallResult } from './types.js';

const DEFAULT_LIMIT = 10;
const MAX_HITS = 1000;

export interface RecallOptions {
  /** Only what was said or written since a date, or a duration ago. */
  since?: string | Date;
  /** Only what this session holds. A unique part of its id will do. */
  session?: string;
  /** Only the conversations of a kind of agent, such as `codex`, or of one agent, by a unique part of its id. */
  agent?: string;
  /** Only messages with this role. Tool calls count as `tool`. */
  role?: Role;
  /** By default 10. */
  limit?: number;
}

/** Answers a question from conversations, summaries and notes, best first and masked. */
export async function recall(
  guard: Guard,
  words: string,
  options: RecallOptions = {},
): Promise<RecallResult> {
  const { role, agent, limit = DEFAULT_LIMIT } = options;
  const question = parseQuestion(words);
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_HITS)
    throw new GuardError('usage', `--limit must be a whole number from 1 to ${MAX_HITS}.`);
  const since = options.since === undefined ? undefined : parseSince(options.since, guard.now());
  const session =
    options.session === undefined ? undefined : findSession(guard.workspace, options.session).id;
  // Loaded even if there is no history yet, so that a missing SQLite is reported on first use.
  loadSqlite('recall');

  const terms = new Set([...question.weights.keys(), ...(role ? [roleTerm(role)] : [])]);
  const hits = await withIndex(guard, terms, (views) => {
    const sources = views.flatMap((view) => view.sources);
    const isByAgent = agent === undefined ? () => true : agentFilter(sources, agent);
    const may = readingFilter(guard);
    const wants = (source: (typeof sources)[number]): boolean =>
      isByAgent(source) &&
      (!session || source.file.session?.id === session) &&
      (source.conversation === null || may(source.conversation));
    return search(views, { question, limit, since, role, wants });
  });
  return { hits };
}

function agentFilter(sources: Source[], given: string): (source: Source) => boolean {
  const wanted = given.toLowerCase();
  // `claude` also matches `claude/Explore`.
  const isOfKind = ({ agent }: Source): boolean =>
    agent !== null && `${agent.toLowerCase()}/`.startsWith(`${wanted}/`);
  if (sources.some(isOfKind)) return isOfKind;
  const ids = [...new Set(sources.flatMap(({ conversation }) => conversation ?? []))];
  const names = (id: string): string[] => [id.toLowerCase(), shortName(id).toLowerCase()];
  const exact = ids.filter((id) => names(id).includes(wanted));
  const matches =
    exact.length > 0 ? exact : ids.filter((id) => wanted && names(id).some((name) => name.includes(wanted)));
  if (matches.length === 1) return ({ conversation }) => conversation === matches[0];
  if (matches.length === 0) {
    throw new GuardError('not-found', `No agent in the history matches ${quoted(given)}.`, {
      hints: ['See them all with: session-guard history list'],
    });
  }
  throw new GuardError('usage', `${quoted(given)} matches ${matches.length} agents; give more of the id.`, {
    hints: matches.slice(0, 10).map((id) => quoted(id)),
  });
}
