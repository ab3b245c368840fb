import type { Guard } from '../agents/guard.js';
import { journalsIn } from '../history/journal/files.js';
import { readable } from '../history/sharing.js';
import { readExchanges } from '../history/speech.js';
import type { Session } from '../sessions/session.js';
import { orWarn } from '../sessions/tolerant-reads.js';
import { type TaskOf, taskLine } from './rules/excerpt.js';

/** What each agent was first asked in a session. */
export function firstTasks(guard: Guard, session: Session): TaskOf {
  const journals = orWarn(guard, session, () => journalsIn(guard.workspace, session)) ?? [];
  return (id) =>
    orWarn(guard, session, () => {
      // Under `exec` an agent goes by a name of its own, which its journal's header has.
      const own = journals.filter(({ conversation, agent }) => conversation === id || agent === id);
      for (const { prompt } of readExchanges(readable(guard, own))) if (prompt) return taskLine(prompt);
      return undefined;
    });
}
