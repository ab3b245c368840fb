// Decides who is calling. Every command and library call gets its actor from `judgeCaller`, and the hook asks
// `agentThatRanHook` before it believes that a payload comes from a person. A marker is an environment variable that
// an agent client sets, such as `CLAUDECODE`.

import type { AgentIdentity } from '../hosts/hook-event.js';
import { HOSTS } from '../hosts/registry.js';
import type { Environment } from '../lib/environment.js';
import type { Workspace } from '../workspace/workspace.js';
import { agentsBehind, isProgramOf, type KnownAgent, originOfHook } from './ancestry.js';
import {
  type Actor,
  type ClientProcess,
  hasAgentMarker,
  isLive,
  runningCommand,
  underExec,
} from './identity.js';
import { readAgent, readAgents } from './presence.js';
import { readAncestry } from './processes.js';
import { APPROVAL_VARIABLE, approvedRun, onlyTicketHolder } from './tickets.js';

/** Who the caller seems to be. A terminal alone proves nothing, since a model can open one and type `y`. */
export function detectActor(env: Environment, hasTerminal = false): Actor {
  if (hasAgentMarker(env)) return { kind: 'agent', agent: agentOf(env) };
  return hasTerminal ? { kind: 'person', via: 'terminal' } : { kind: 'script' };
}

/** Who the caller is, given what the hooks know of this workspace's agents and of a person's approval. */
export function judgeCaller(seeming: Actor, workspace: Workspace, env: Environment): Actor {
  const agent =
    seeming.kind === 'agent'
      ? confirmed(seeming.agent, workspace)
      : agentsBehindThisProcess(knownAgents(workspace))[0];
  if (!agent) return seeming;
  return { kind: 'agent', agent, approvedRun: approvedRun(workspace, agent.id, env[APPROVAL_VARIABLE]) };
}

/** The agent from whose shell this hook was started. Undefined when a client started it, as it should be. */
export function agentThatRanHook(workspace: Workspace): AgentIdentity | undefined {
  const { launchers, byHookLine } = originOfHook(readAncestry());
  const suspects = knownAgents(workspace).filter(({ agent, client, call }) => {
    // Trust a hook that the client itself started, even with a call open: an interrupted call stays open, and the
    // person may type a command next.
    if (client) return !(byHookLine && client.stamp === launchers[0]?.stamp);
    // Without a known client, a wrapper around the hook looks like the agent's shell.
    return call !== undefined || agent.host === 'exec';
  });
  return agentsBehind(launchers, suspects, agentsNamedIn)[0];
}

/** The client process that sent this hook, or null if that cannot be told. */
export function clientOfHook(agent: AgentIdentity): ClientProcess | null {
  const [launcher] = originOfHook(readAncestry()).launchers;
  // If its environment names the conversation, the client started this process, so it cannot be the client itself.
  if (!launcher || agentsNamedIn(launcher.env).includes(agent.parent ?? agent.id)) return null;
  return { stamp: launcher.stamp, recognised: isProgramOf(agent.host, launcher) };
}

function agentOf(env: Environment): AgentIdentity {
  const known = HOSTS.flatMap((host) => host.identify(env) ?? []);
  const agent = known.at(-1) ?? { id: '', host: 'unknown', subagent: false };
  // Two clients' variables mean that one was started from the other's shell, which makes it a child.
  return underExec(known.length > 1 ? { ...agent, subagent: true } : agent, env);
}

/**
 * Checks the identity that a shell's variables claim. A shell with no id is identified by its ticket, and one that uses
 * another agent's id is treated as a subagent's.
 */
function confirmed(claimed: AgentIdentity, workspace: Workspace): AgentIdentity {
  if (claimed.id === '') return onlyTicketHolder(workspace, claimed) ?? claimed;
  if (claimed.subagent || runningCommand(readAgent(workspace, claimed.id))) return claimed;
  const unrelated = knownAgents(workspace).filter(
    ({ agent, call }) => call && agent.id !== claimed.id && agent.parent !== claimed.id,
  );
  return agentsBehindThisProcess(unrelated).length > 0 ? { ...claimed, subagent: true } : claimed;
}

function agentsBehindThisProcess(known: KnownAgent[]): AgentIdentity[] {
  return known.length === 0 ? [] : agentsBehind(readAncestry(), known, agentsNamedIn);
}

/**
 * The agents that are live or running a command in this workspace. Agents of other workspaces are not included, so an
 * agent can run a test suite or a trial elsewhere and be treated there as a script.
 */
function knownAgents(workspace: Workspace): KnownAgent[] {
  const now = new Date();
  return readAgents(workspace).flatMap((record) => {
    const { id, host, label, parent, subagent, client } = record;
    const command = runningCommand(record);
    if (!command && !isLive(record, now)) return [];
    const call = command && { hidesMarkers: Boolean(command.hidesMarkers) };
    return [{ agent: { id, host, label, parent, subagent }, client, call }];
  });
}

function agentsNamedIn(env: Environment): string[] {
  const conversations = HOSTS.flatMap(({ name, idVariables = [] }) =>
    idVariables.flatMap((variable) => (env[variable] ? `${name}-${env[variable]}` : [])),
  );
  return env.SESSION_GUARD_AGENT ? [...conversations, env.SESSION_GUARD_AGENT] : conversations;
}
