import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { commandWord } from '../lib/text.js';
import { finishInterrupted, requireAdministrator } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import { isFinished, type Session } from '../sessions/session.js';
import { findSession, readSession, scanSessions, sessionFolder } from '../sessions/store.js';
import { exists } from '../workspace/files.js';
import { firstFree } from '../workspace/layout.js';

export interface ArchiveOptions {
  /** Ids, or unique parts of them. By default, every finished session. */
  ids?: string[];
  /** Only say which sessions would move. */
  dryRun?: boolean;
}

/** Moves finished sessions to `sessions/.archive/`, and returns those that it moved. */
export async function archive(
  guard: Guard,
  { ids = [], dryRun = false }: ArchiveOptions = {},
): Promise<Session[]> {
  const { workspace } = guard;
  if (!dryRun) {
    requireAdministrator(guard, 'archive sessions');
    await finishInterrupted(guard);
  }
  const named = new Map(
    ids.map((id) => findSession(workspace, id)).map((session) => [session.path, session]),
  );
  for (const session of named.values()) if (!isFinished(session)) throw unfinishedError(guard, session);
  const candidates = ids.length > 0 ? [...named.values()] : scanSessions(workspace).sessions;
  const moving = candidates.filter((session) => isFinished(session) && !session.archived);
  return dryRun || moving.length === 0 ? moving : moveToArchive(guard, moving);
}

function unfinishedError({ actor }: Guard, { id, status }: Session): GuardError {
  const message = `${id} is not finished (its status is ${status}), so nothing was archived.`;
  const remedy = `End it and move it with: session-closeout --archive ${commandWord(id)}`;
  return new GuardError('conflict', message, { hints: actor.kind === 'agent' ? [] : [remedy] });
}

/** Moves those of `sessions` that are still there and still finished, and returns them as archived. */
export async function moveToArchive(guard: Guard, sessions: Session[]): Promise<Session[]> {
  const { workspace } = guard;
  const moved = await transact(guard, 'archive', () => {
    const chosen = new Set<string>();
    const taken = (name: string): boolean =>
      chosen.has(name) || exists(sessionFolder(workspace, name, true).path);
    const steps = sessions
      .map(readSession)
      .filter(isFinished)
      .map(({ id, path }): Step => {
        const name = firstFree(id, taken);
        chosen.add(name);
        return { do: 'move', path, to: sessionFolder(workspace, name, true).path };
      });
    return { result: [...chosen], steps };
  });
  return moved.map((id) => readSession(sessionFolder(workspace, id, true)));
}
