import type { PageFile } from '../../changed-files.js';
import { eventsOf, type Session } from '../data.js';

/**
 * The session's changed files. The record of changes expires and can be off, and then the session's own events still
 * say who wrote which file. Those files have no edits.
 */
export function filesOf(session: Session): PageFile[] {
  if (session.work.changed.files.length > 0) return session.work.changed.files;
  const files = new Map<string, PageFile>();
  for (const { type, subject: path, lane } of eventsOf(session).reverse()) {
    if (type !== 'wrote' && type !== 'removed') continue;
    const kind = type === 'removed' ? 'deleted' : 'modified';
    const file: PageFile = files.get(path) ?? { path, kind, authors: [], edits: [], editsLeft: 0 };
    files.set(path, file);
    file.editsLeft++;
    const name = session.lanes[lane]?.name;
    if (!file.authors.some(({ agents }) => agents[0] === name))
      file.authors.unshift(
        name ? { agents: [name], certainty: 'named' } : { agents: [], certainty: 'outside' },
      );
  }
  return [...files.values()];
}
