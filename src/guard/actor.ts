import { type AgentIdentity, type Environment, hasAgentMarker, underExec } from '../core/agents.js';
import type { Actor } from '../core/consent.js';
import { HOSTS } from '../hosts/registry.js';

/** A terminal alone proves nothing, since a model can open one and type `y`. */
export function detectActor(env: Environment, hasTerminal = false): Actor {
  if (hasAgentMarker(env)) return { kind: 'agent', agent: agentOf(env) };
  return hasTerminal ? { kind: 'person', via: 'terminal' } : { kind: 'script' };
}

function agentOf(env: Environment): AgentIdentity {
  const known = HOSTS.map((host) => host.identify(env)).find(Boolean);
  return underExec(known ?? { id: '', host: 'unknown', subagent: false }, env);
}
