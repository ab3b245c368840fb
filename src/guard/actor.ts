import { type AgentIdentity, type Environment, hasAgentMarker, underExec } from '../core/agents.js';
import type { Actor } from '../core/consent.js';
import { HOSTS } from '../hosts/registry.js';
import { APPROVAL_VARIABLE, approvedRun } from '../store/approvals.js';
import { onlyTicketHolder } from '../store/tickets.js';
import type { Workspace } from '../store/workspace.js';

/** A terminal alone proves nothing, since a model can open one and type `y`. */
export function detectActor(env: Environment, hasTerminal = false): Actor {
  if (hasAgentMarker(env)) return { kind: 'agent', agent: agentOf(env) };
  return hasTerminal ? { kind: 'person', via: 'terminal' } : { kind: 'script' };
}

/** Adds what only the hook could know of an agent's call: who it is, and whether a person approved it. */
export function withHookKnowledge(actor: Actor, workspace: Workspace, env: Environment): Actor {
  if (actor.kind !== 'agent') return actor;
  const agent = (actor.agent.id === '' && onlyTicketHolder(workspace, actor.agent)) || actor.agent;
  return { kind: 'agent', agent, approvedRun: approvedRun(workspace, env[APPROVAL_VARIABLE]) };
}

function agentOf(env: Environment): AgentIdentity {
  const known = HOSTS.flatMap((host) => host.identify(env) ?? []);
  const agent = known.at(-1) ?? { id: '', host: 'unknown', subagent: false };
  // Two clients' variables mean that one was started from the other's shell, which makes it a child.
  return underExec(known.length > 1 ? { ...agent, subagent: true } : agent, env);
}
