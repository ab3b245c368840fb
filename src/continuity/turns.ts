// What was asked and answered in a session. A journal that cannot be read costs a warning, and is taken as empty.
import type { Guard } from '../agents/guard.js';
import { byConversation } from '../history/conversations.js';
import { journalsIn } from '../history/journal/files.js';
import { readable } from '../history/sharing.js';
import { type Exchange, readExchanges } from '../history/speech.js';
import type { Session } from '../sessions/session.js';
import { orWarn } from '../sessions/tolerant-reads.js';
import { type TaskOf, taskLine } from './rules/excerpt.js';

const KEPT_TURNS = { first: 5, last: 15 };

export interface KeptTurns {
  /** The first and the last turns of the main conversations, oldest first, and not masked. */
  kept: (Exchange & { conversation: string })[];
  /** How many turns lie between those. */
  omittedTurns: number;
}

export function keptTurns(guard: Guard, session: Session): KeptTurns {
  const kept: KeptTurns['kept'] = [];
  let omittedTurns = 0;
  orWarn(guard, session, () => {
    const journals = journalsIn(guard.workspace, session).filter(({ parent }) => !parent);
    for (const [conversation, files] of byConversation(readable(guard, journals))) {
      for (const exchange of readExchanges(files)) {
        kept.splice(kept.findLastIndex(({ at }) => at <= exchange.at) + 1, 0, { ...exchange, conversation });
        if (kept.length > KEPT_TURNS.first + KEPT_TURNS.last)
          omittedTurns += kept.splice(KEPT_TURNS.first, 1).length;
      }
    }
  });
  return { kept, omittedTurns };
}

/** The start of what each agent was first asked, masked. */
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
