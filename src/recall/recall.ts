import type { Guard } from '../agents/guard.js';
import { shortName } from '../agents/identity.js';
import { ROLES, type Role } from '../history/journal/types.js';
import { readingFilter } from '../history/sharing.js';
import { GuardError } from '../lib/errors.js';
import { quoted } from '../lib/text.js';
import { parseSince } from '../lib/time.js';
import { findSession } from '../sessions/store.js';
import { loadSqlite } from '../workspace/sqlite.js';
import type { IndexProgress } from './index/catch-up.js';
import type { Source } from './index/database.js';
import { type IndexView, withIndex } from './index/open.js';
import { search } from './search/search.js';
import { roleTerm } from './text/passages.js';
import { parseQuestion } from './text/question.js';
import type { RecallHit, RecallResult } from './types.js';

const DEFAULT_LIMIT = 10;
const MOST_HITS = 1000;
const MEGABYTE = 1024 * 1024;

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
  if (role !== undefined && !ROLES.includes(role))
    throw new GuardError('usage', `--role is ${quoted(role)}, but must be one of ${ROLES.join(', ')}.`);
  if (!Number.isInteger(limit) || limit < 1 || limit > MOST_HITS)
    throw new GuardError('usage', `--limit must be a whole number from 1 to ${MOST_HITS}.`);
  const since = options.since === undefined ? undefined : parseSince(options.since, guard.now());
  const session =
    options.session === undefined ? undefined : findSession(guard.workspace, options.session).id;
  // Loaded even if there is no history yet, so that a missing SQLite is reported on first use.
  loadSqlite('recall');

  const use = (views: IndexView[]): RecallHit[] => {
    const isByAgent =
      agent === undefined
        ? () => true
        : agentFilter(
            views.flatMap(({ sources }) => sources),
            agent,
          );
    const may = readingFilter(guard);
    return search(views, {
      question,
      limit,
      since,
      role,
      wants: (source) =>
        isByAgent(source) &&
        (!session || source.file.session?.id === session) &&
        (source.conversation === null || may(source.conversation)),
    });
  };
  const onProgress = ({ done, total }: IndexProgress): void => {
    const megabytes = (done < total ? Math.floor : Math.ceil)(done / MEGABYTE);
    const message = 'Indexing the history';
    guard.notify({
      kind: 'progress',
      message,
      done: megabytes,
      total: Math.ceil(total / MEGABYTE),
      unit: 'MB',
    });
  };
  const terms = new Set([...question.weights.keys(), ...(role ? [roleTerm(role)] : [])]);
  return { hits: await withIndex(guard, { terms, onProgress, use }) };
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
