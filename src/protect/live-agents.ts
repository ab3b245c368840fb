import { readAgent, readRecentAgents } from '../agents/presence.js';
import type { CallContext } from '../writes/call-context.js';
import { type Agents, agentsAmong } from './rules/owners.js';

/** Who is live in the workspace. The caller always is, even where nothing could be noted of it. */
export function agentsHere({ guard, agent }: CallContext): Agents {
  const now = guard.now();
  const at = now.toISOString();
  const caller = { ...agent, session: '', joinedAt: at, lastSeen: at, ended: false };
  const others = readRecentAgents(guard.workspace, now).filter(({ id }) => id !== agent.id);
  return agentsAmong([...others, caller], (id) => readAgent(guard.workspace, id), now);
}
