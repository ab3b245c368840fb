import { isUnder } from '../../lib/relative-paths.js';
import {
  ARCHIVE_FOLDER,
  BACKUPS_DIR,
  GUARD_DIR,
  LOG_FOLDER,
  SESSIONS_DIR,
  UNFILED_FOLDER,
} from '../../workspace/layout.js';
import { isReservedName } from '../../workspace/session-id.js';

/** What a path is to the guard. `inner` is the rest of it inside a session's folder, empty for the folder. */
export type Place =
  | { zone: 'outside' | 'project' | 'guard' | 'log' }
  /** The workspace itself, `sessions/` or the archive: harmless to write in, fatal to remove. */
  | { zone: 'container' }
  | { zone: 'session'; id: string; inner: string; archived: boolean };

export interface Naming {
  /** Lower-cases a name if the file system ignores case. */
  foldCase(name: string): string;
  /** Whether `sessions/<name>` is there and is something else than a session, like `findings/`. */
  isNonSessionEntry(name: string, archived: boolean): boolean;
}

/** `relative` is relative to the workspace, or undefined outside it. */
export function placeOf(relative: string | undefined, { foldCase, isNonSessionEntry }: Naming): Place {
  if (relative === undefined) return { zone: 'outside' };
  const name = foldCase(relative);
  if ([GUARD_DIR, BACKUPS_DIR, `${SESSIONS_DIR}/${UNFILED_FOLDER}`].some((folder) => isUnder(name, folder))) {
    return { zone: 'guard' };
  }
  const archive = `${SESSIONS_DIR}/${ARCHIVE_FOLDER}`;
  if (isUnder(archive, name) || isUnder(BACKUPS_DIR, name)) return { zone: 'container' };
  if (isUnder(name, `${SESSIONS_DIR}/${LOG_FOLDER}`)) return { zone: 'log' };
  if (!isUnder(name, SESSIONS_DIR)) return { zone: 'project' };

  const archived = isUnder(name, archive);
  const [id = '', ...rest] = relative.split('/').slice(archived ? 2 : 1);
  if (isReservedName(id) || isNonSessionEntry(id, archived)) return { zone: 'project' };
  return { zone: 'session', id, inner: rest.join('/'), archived };
}
