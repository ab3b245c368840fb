import path from 'node:path';
import { lstatOf, statOf } from '../../workspace/files.js';
import { parseStatus, STATUS_COMMAND } from '../../workspace/git/status.js';
import { gitSync, namesIn } from '../../workspace/git.js';
import { BACKUPS_DIR, GUARD_DIR, SESSIONS_DIR } from '../../workspace/layout.js';
import { upward } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ChangedFile } from './render.js';

export const GUARD_FOLDERS = [SESSIONS_DIR, GUARD_DIR, BACKUPS_DIR];

const PROJECT_ONLY = ['--', '.', ...GUARD_FOLDERS.map((folder) => `:(exclude)${folder}`)];

/**
 * The project's files that changed since a moment, or undefined without git. Git says which files differ, and
 * their times say which of those were touched since, so starting a session needs no snapshot.
 */
export function projectChanges(workspace: Workspace, since: Date): ChangedFile[] | undefined {
  const ask = (...args: string[]): string | undefined => gitSync(workspace.root, ...args);
  const prefix = ask('rev-parse', '--show-prefix')?.replace(/\n$/, '');
  if (prefix === undefined) return undefined;
  const names = ['-z', '--no-renames', ...PROJECT_ONLY];
  const dirty = ask(...STATUS_COMMAND, ...PROJECT_ONLY);
  if (dirty === undefined) return undefined;
  // This fails in a repository with no commits, where nothing is committed either.
  const window = `--since=${since.toISOString().slice(0, 19)}Z`;
  const log = ask('log', window, '--no-show-signature', '--format=', '--name-only', ...names);

  const states = new Map<string, ChangedFile['state']>();
  for (const name of namesIn(log)) states.set(name, 'committed');
  for (const entry of parseStatus(dirty)) states.set(entry.path, 'uncommitted');
  return [...states]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, state]) => {
      const relative = name.slice(prefix.length);
      const change = changeSince(workspace, relative, since.getTime());
      return change ? { path: relative, state, deleted: change === 'deleted' } : [];
    });
}

function changeSince(workspace: Workspace, name: string, since: number): 'touched' | 'deleted' | undefined {
  const file = path.join(workspace.root, name);
  try {
    // The change time, because `mv` and `cp -p` bring an old modification time with them.
    const changedAt = lstatOf(file)?.ctimeMs;
    if (changedAt !== undefined) return changedAt >= since ? 'touched' : undefined;
    // A deleted file is dated by its folder's mtime. Creating `sessions/` changed the root's mtime too, so only a
    // later time counts.
    const folder = [...upward(path.dirname(file))].map(statOf).find(Boolean);
    const firstStart = statOf(workspace.sessions)?.birthtimeMs ?? 0;
    return folder && folder.mtimeMs > Math.max(since, firstStart) ? 'deleted' : undefined;
  } catch {
    // Git says that it differs, and a folder that cannot be read must not stop a closeout.
    return 'touched';
  }
}
