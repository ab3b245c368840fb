import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import type { Step } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import { consentVoidError } from '../sessions/refusals.js';
import type { Session, SessionFolder } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { exists, lstatOf, makePrivateFolder, walk } from '../workspace/files.js';
import { firstFree, HISTORY_FOLDER, METADATA_FILE, mergedPath } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';

/** The event is one line of the log, however large the tree. */
const MAX_RECORDED = 200;

/** Absolute paths. */
export interface Move {
  from: string;
  to: string;
}

/** Moves every file of `source` to the same place in the active session, keeping both on a clash. */
export async function mergeInto(guard: Guard, source: SessionFolder, active: Session): Promise<Move[]> {
  if (exists(path.join(source.path, HISTORY_FOLDER)))
    makePrivateFolder(path.join(active.path, HISTORY_FOLDER));
  return transact(guard, 'fold', () => {
    if (source.path === active.path || readSession(active).status !== active.status) throw consentVoidError();
    // Another hook may have merged it already.
    if (!exists(source.path)) return { result: [] };
    const planned = planMoves(source, active);
    const relative = (file: string): string => within(guard.workspace.root, file) ?? file;
    const event = {
      type: 'folded',
      agent: actorName(guard.actor),
      from: source.id,
      count: planned.length,
      moves: planned
        .slice(0, MAX_RECORDED)
        .map(({ from, to }) => ({ from: relative(from), path: relative(to) })),
    } as const;
    const steps = planned.map(({ from, to }): Step => ({ do: 'move', path: from, to }));
    return {
      result: planned,
      steps: [...steps, { do: 'prune', path: source.path }, { do: 'event', path: active.path, event }],
    };
  });
}

export function planMoves(source: SessionFolder, active: Session): Move[] {
  const files = [...walk(source.path)].filter(({ stats }) => !stats.isDirectory());
  // The metadata goes first: from then on the folder no longer claims to be active.
  files.sort((a, b) => Number(b.name === METADATA_FILE) - Number(a.name === METADATA_FILE));
  const planned = new Map<string, 'file' | 'folder'>();
  const kindAt = (file: string): 'file' | 'folder' | undefined => {
    const stats = lstatOf(file);
    return planned.get(file) ?? (stats && (stats.isDirectory() ? 'folder' : 'file'));
  };
  return files.map(({ name, path: from }) => {
    const names = mergedPath(source.id, name).split('/');
    let to = active.path;
    for (const [depth, part] of names.entries()) {
      const kind = depth < names.length - 1 ? 'folder' : 'file';
      // Folders are merged. If a file or a symlink is in the way, use the next free numbered name.
      to = firstFree(
        path.join(to, part),
        (candidate) => kindAt(candidate) === 'file' || (kind === 'file' && kindAt(candidate) === 'folder'),
      );
      planned.set(to, kind);
    }
    return { from, to };
  });
}
