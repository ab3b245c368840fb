import { type AgentPresence, isLive } from '../../agents/identity.js';

/** A live agent that uncommitted work can belong to. */
export interface Owner {
  id: string;
  label?: string;
  parent?: string;
  midTurn: boolean;
  /** The worktree that it is in. Absent in the workspace's own checkout. */
  checkout?: string;
  /** Its last turn ended in an error, so another agent may have taken its task over. */
  failed?: true;
}

/** Who is here. `find` knows every agent, live or not. */
export interface Agents {
  live: ReadonlyMap<string, Owner>;
  find(id: string): { parent?: string } | undefined;
}

/** No real chain of subagents is longer, and a damaged note must not make an endless one. */
const MAX_GENERATIONS = 16;

/**
 * The live agents, given those seen recently. The ancestors of a live subagent are live too, even if they are silent.
 */
export function agentsAmong(
  recent: AgentPresence[],
  find: (id: string) => AgentPresence | undefined,
  now: Date,
): Agents {
  const live = new Map<string, Owner>();
  for (const agent of recent) {
    // A subagent may have been stopped along with its parent's turn. If not, its next call brings it back.
    if (!isLive(agent, now) || (agent.parent && agent.turn === 'interrupted')) continue;
    for (const id of lineageOf(agent.id, agent.parent, find)) {
      const member = id === agent.id ? agent : find(id);
      if (member && !member.ended)
        live.set(id, {
          id,
          label: member.label,
          parent: member.parent,
          midTurn: member.turn === undefined && member.awaiting !== 'prompt',
          checkout: member.checkout,
          ...(member.turn === 'failed' && { failed: true }),
        });
    }
  }
  return { live, find };
}

/** An agent and its ancestors, nearest first. */
export function lineageOf(id: string, parent: string | undefined, find: Agents['find']): string[] {
  const line = [id];
  for (
    let next = parent ?? find(id)?.parent;
    next && line.length < MAX_GENERATIONS;
    next = find(next)?.parent
  )
    line.push(next);
  return line;
}

/**
 * The present owner of an agent's work: that agent while it is live, else its nearest live ancestor. Undefined if there
 * is none.
 */
export function ownerOf(writer: { agent: string; parent?: string }, agents: Agents): Owner | undefined {
  return lineageOf(writer.agent, writer.parent, agents.find)
    .map((id) => agents.live.get(id))
    .find(Boolean);
}
