import { readAgent, readRecentAgents } from '../agents/presence.js';
import { openCalls } from '../changes/store/calls.js';
import { locateRecord } from '../changes/store/location.js';
import type { CallContext } from '../writes/call-context.js';
import { type Agents, agentsAmong } from './rules/owners.js';

/**
 * The live agents of the workspace. That always includes the caller, and any agent with an open call, however long it
 * has run.
 */
export function agentsHere({ guard, agent }: CallContext): Agents {
  const { workspace } = guard;
  const now = guard.now();
  const at = now.toISOString();
  const caller = { ...agent, session: '', joinedAt: at, lastSeen: at, ended: false };
  const busy = openCalls(locateRecord(workspace, guard.env)).flatMap((call) => {
    const known = readAgent(workspace, call.agent);
    return known ? { ...known, lastSeen: at } : [];
  });
  const others = [...readRecentAgents(workspace, now), ...busy].filter(({ id }) => id !== agent.id);
  // One agent is asked about for each file that it has work in.
  const read = new Map<string, ReturnType<typeof readAgent>>();
  const lookUp = (id: string): ReturnType<typeof readAgent> => {
    if (!read.has(id)) read.set(id, readAgent(workspace, id));
    return read.get(id);
  };
  return agentsAmong([...others, caller], lookUp, now);
}
