// A command line can remove an agent's markers from its own environment, but not from the processes that started it.
// These functions use those ancestors to find the agent behind a process.

import type { AgentIdentity } from '../hosts/hook-event.js';
import type { Environment } from '../lib/environment.js';
import { type ClientProcess, hasAgentMarker } from './identity.js';

export interface ProcessInfo {
  /** Its id and start time, which together name no other process. */
  stamp: string;
  /** Its arguments, joined by spaces. */
  command: string;
  /** As it was when the program began. Empty if it cannot be read. */
  env: Environment;
}

/** An agent that the workspace knows, and that is live or has a shell call open. */
export interface KnownAgent {
  agent: AgentIdentity;
  client?: ClientProcess | null;
  /** Its open shell call. `hidesMarkers`: the line runs some program without the agent's markers. */
  call?: { hidesMarkers: boolean };
}

/**
 * The known agents that started the first process of `ancestry`, directly or not. Subagents come first, since they
 * have the fewest rights. `namedIn` gives the ids of the agents that an environment names.
 */
export function agentsBehind(
  ancestry: ProcessInfo[],
  known: KnownAgent[],
  namedIn: (env: Environment) => string[],
): AgentIdentity[] {
  const isBehind = ({ agent, client, call }: KnownAgent): boolean => {
    const depth = ancestry.findIndex(({ stamp }) => stamp === client?.stamp);
    // What is above the client, such as another agent's shell, says nothing about this agent.
    const below = depth < 0 ? ancestry : ancestry.slice(0, depth);
    if (below.some(({ env }) => namedIn(env).includes(agent.id))) return true;
    if (!client || !call || depth < 0) return false;
    return client.recognised || call.hidesMarkers || below.some(({ env }) => hasAgentMarker(env));
  };
  const agents = known.filter(isBehind).map(({ agent }) => agent);
  return agents.sort((a, b) => Number(b.subagent) - Number(a.subagent));
}

/** The two optional groups match the prefixes of a hook line that also runs under cmd or PowerShell. */
const HOOK_LINE =
  /^\S*sh (-\w+ )+(cd \. # [^"]*)?(echo "\\" <#" \S+ )?(\w+=\S+\/run\.sh |\[ -f \S+\/hooks\/outer\.sh"? \])/;
const SHIM = /^\S*sh (--posix -p )?(?!-).*\/hooks\/(run|outer)\.sh \w+/;
const HOOK_PROGRAM = /\/hook\.cjs \w+|session-guard(\.cjs)? .*\bhook \w+/;

export interface HookOrigin {
  /** The process that started the hook, and its ancestors. For a library call, this process is the first. */
  launchers: ProcessInfo[];
  /** It came through a line that `init` puts into a client's settings. */
  byHookLine: boolean;
}

/** Takes the hook's own processes off the front of its ancestry. Behind the hook server, the first is the shim. */
export function originOfHook(ancestry: ProcessInfo[]): HookOrigin {
  let own = HOOK_PROGRAM.test(ancestry[0]?.command ?? '') ? 1 : 0;
  const skip = (pattern: RegExp): boolean => {
    const before = own;
    while (pattern.test(ancestry[own]?.command ?? '')) own++;
    return own > before;
  };
  skip(SHIM);
  const byHookLine = skip(HOOK_LINE);
  return { launchers: ancestry.slice(own), byHookLine };
}

/** Whether the program, or the script that it interprets, bears the client's name. */
export function isProgramOf(host: string, { command }: ProcessInfo): boolean {
  const [program = '', ...rest] = command.split(' ').filter((word) => !word.startsWith('-'));
  const file = /(^|\/)(node|bun)$/.test(program) ? (rest[0] ?? '') : program;
  return /([a-z]+)(?:[-.][^/]*)?(?:\/cli\.js)?$/.exec(file)?.[1] === host;
}
