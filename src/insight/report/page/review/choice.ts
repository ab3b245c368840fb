import type { PageReview, PageRow } from '../../changed-files.js';
import { eventsOf, type Session } from '../data.js';

/**
 * Everybody's review, an agent's or a turn's. The record of changes expires and can be off, and then the session's own
 * events still name the files that were written. Those have no counts.
 */
export function reviewOf(session: Session, agent: string, turn = ''): PageReview | undefined {
  const { reviews, files, editsLeft } = session.work.changed;
  if (files.length + editsLeft > 0)
    return reviews.find((review) =>
      turn ? review.turn?.id === turn : !review.turn && (review.agent ?? '') === agent,
    );
  const writers = new Map<string, Set<string | undefined>>();
  for (const { type, subject, lane } of eventsOf(session).reverse()) {
    const name = session.lanes[lane]?.name;
    if ((type === 'wrote' || type === 'removed') && (!agent || agent === name))
      writers.set(subject, (writers.get(subject) ?? new Set<string | undefined>()).add(name));
  }
  const rows = [...writers].map(
    ([path, names]): PageRow => ({
      path,
      authors: [...names].map((name) =>
        name ? { agents: [name], certainty: 'named' } : { agents: [], certainty: 'outside' },
      ),
    }),
  );
  const groups = [{ state: 'unexamined' as const, rows, formatted: { rows: [] } }];
  return rows.length > 0 ? { fileCount: rows.length, groups, commands: [] } : undefined;
}
