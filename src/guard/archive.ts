import { firstFree } from '../core/layout.js';
import type { Session } from '../core/session.js';
import { exists } from '../store/files.js';
import type { Step } from '../store/intent.js';
import { readSession, sessionFolder } from '../store/sessions.js';
import { transact } from '../store/transaction.js';
import type { Guard } from './guard.js';

/** Moves those of `sessions` that are still there and still finished, and returns them as archived. */
export async function moveToArchive(guard: Guard, sessions: Session[]): Promise<Session[]> {
  const { workspace } = guard;
  const moved = await transact(guard, 'archive', () => {
    const finished = sessions
      .map(readSession)
      .filter(({ status }) => status === 'completed' || status === 'closed');
    const chosen = new Set<string>();
    const steps = finished.map(({ id, path }): Step => {
      const taken = (name: string): boolean =>
        chosen.has(name) || exists(sessionFolder(workspace, name, true).path);
      const name = firstFree(id, taken);
      chosen.add(name);
      return { do: 'move', path, to: sessionFolder(workspace, name, true).path };
    });
    return { result: [...chosen], steps };
  });
  return moved.map((id) => readSession(sessionFolder(workspace, id, true)));
}
