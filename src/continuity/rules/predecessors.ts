import type { AgentPresence } from '../../agents/identity.js';
import type { StartCause } from '../../hosts/hook-event.js';

/** The agents whose conversation a briefing may quote, best first. A conversation that goes on elsewhere never is. */
export function predecessors(
  cause: StartCause,
  self: string,
  session: string,
  agents: AgentPresence[],
): AgentPresence[] {
  const own = agents.filter(({ id }) => id === self);
  if (cause === 'clear') return [];
  if (cause === 'compaction') return own;
  // A resumed conversation remembers its own words, and lacks only what was done while it was away.
  const since = (cause === 'resume' && own[0]?.endedAt) || '';
  return agents
    .filter((agent) => agent.id !== self && agent.session === session && !agent.subagent)
    .filter((agent) => (agent.ended || agent.turn === 'failed') && agent.lastSeen > since)
    .sort((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen));
}
