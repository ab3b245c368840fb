// A new session takes in what some conversations said and changed while none was active.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { isIdentified, isLive } from '../agents/identity.js';
import { readRecentAgents } from '../agents/presence.js';
import { summariseConversations } from '../history/conversations.js';
import { historyFolder, journalsIn } from '../history/journal/files.js';
import { isOfAgents } from '../history/journal/session-timeline.js';
import type { Step } from '../sessions/commit/intent.js';
import { sessionFolder } from '../sessions/store.js';
import { adoptionFile, pendingAdoptions, unfiledEventSteps } from '../sessions/unfiled.js';

export interface UnfiledConversation {
  agent: string;
  /** Its first prompt, or empty if that is not recorded yet. */
  title: string;
}

/** The live conversations that have worked with no session active. */
export function unfiledConversations(guard: Guard): UnfiledConversation[] {
  const { workspace } = guard;
  const now = guard.now();
  const live = readRecentAgents(workspace, now).filter(
    (agent) => isLive(agent, now) && !agent.parent && isIdentified(agent),
  );
  const journals = live.length > 0 ? journalsIn(workspace, undefined).filter(({ parent }) => !parent) : [];
  return live.flatMap(({ id, session, reminded }) => {
    const own = journals.filter((journal) => isOfAgents(journal, [id]));
    if (own.length === 0 && !(session === '' && reminded)) return [];
    return { agent: id, title: summariseConversations(guard, own)[0]?.title ?? '' };
  });
}

/** Steps for the commit that starts the session `id`. Call it under the lock. */
export function adoptionSteps({ workspace }: Guard, id: string, agents: string[]): Step[] {
  const session = sessionFolder(workspace, id);
  const events = unfiledEventSteps(workspace, session);
  if (agents.length === 0) return events;
  const history = historyFolder(workspace, session);
  const moves = journalsIn(workspace, undefined)
    .filter((journal) => isOfAgents(journal, agents))
    .map(({ path: file }): Step => ({ do: 'move', path: file, to: path.join(history, path.basename(file)) }));
  const pending = [...pendingAdoptions(workspace), { session: id, agents }];
  return [
    ...events,
    ...(moves.length > 0 ? [{ do: 'mkdir', path: history, mode: 0o700 } as const] : []),
    ...moves,
    { do: 'put', path: adoptionFile(workspace), text: JSON.stringify({ pending }) },
  ];
}
