// Resolves the options `--agent` and `--turn`, which `changes`, `undo`, `diff` and `commit` share.
import type { Guard } from '../agents/guard.js';
import { isIdentified } from '../agents/identity.js';
import { readAgents } from '../agents/presence.js';
import { takeTicket } from '../agents/tickets.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError } from '../lib/errors.js';
import { findAgent, findTurn } from './select.js';
import type { ChangeRecord } from './store/location.js';

export interface Whose {
  /** Any unique part of an agent's id, or `me` for the calling agent; or several. Their subagents count too. */
  agent?: string | string[];
  /** Any unique part of a turn's id, or `last` for the latest of the given or calling agent; or several. */
  turn?: string | string[];
}

/** A subagent's shell can look like its parent's, and the hook's ticket tells them apart. */
export function callerOf(
  { actor, workspace }: Guard,
  verb: string,
  operands: string[],
): AgentIdentity | undefined {
  return actor.kind === 'agent'
    ? (takeTicket(workspace, actor.agent, verb, operands) ?? actor.agent)
    : undefined;
}

/** The calling agent's id, which is what `--agent me` stands for. */
export function ownId(caller: AgentIdentity | undefined): string {
  if (caller && isIdentified(caller)) return caller.id;
  throw new GuardError(
    'usage',
    caller ? 'It is not known which agent is calling.' : '`--agent me` needs an agent to call it.',
    {
      hints: ['Name one with --agent <id>. To list them: session-guard status'],
    },
  );
}

/** Whole ids. `findCaller` is called at most once, and only if `me` or `last` needs it. */
export function resolveWhose(
  { workspace }: Guard,
  record: ChangeRecord,
  whose: Whose,
  findCaller: () => AgentIdentity | undefined,
): { agents: string[]; turns?: string[] } {
  const [agentParts, turnParts] = [[whose.agent ?? []].flat(), [whose.turn ?? []].flat()];
  const caller = agentParts.includes('me') || turnParts.includes('last') ? findCaller() : undefined;
  const known = agentParts.length > 0 ? readAgents(workspace).map(({ id }) => id) : [];
  const agents = agentParts.map((part) => {
    if (part === 'me') return ownId(caller);
    return known.includes(part) ? part : findAgent(record, part, known);
  });
  if (turnParts.length === 0) return { agents };
  const latestOf = (): string[] => (agents.length === 0 && caller ? [ownId(caller)] : agents);
  return {
    agents,
    turns: turnParts.map((part) => findTurn(record, part, part === 'last' ? latestOf() : [])),
  };
}
