// A turn that is under way when its session is paused finishes in that session. This is read from the agent's own
// record, so a pause has nothing to write for it, and cannot be interrupted half-way through the agents.

import type { Guard } from '../agents/guard.js';
import type { AgentPresence, AgentRecord, TurnSpan } from '../agents/identity.js';
import { amendAgent, readAgent, readRecentAgents } from '../agents/presence.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import type { Store } from '../workspace/store.js';
import type { Workspace } from '../workspace/workspace.js';
import { ownerOf, type Session } from './session.js';
import { readSession, sessionFolder } from './store.js';

export function isInTurn(agent: AgentPresence | undefined): agent is AgentPresence {
  return agent !== undefined && !agent.ended && agent.turn === undefined;
}

/** The paused session in which the agent is finishing a turn. `activeId` only saves a read. */
export function pausedSessionOf(
  workspace: Workspace,
  agent: AgentPresence | undefined,
  activeId?: string,
): Session | undefined {
  if (!isInTurn(agent) || !agent.session || agent.session === activeId) return undefined;
  const session = readSession(sessionFolder(workspace, agent.session));
  return session.status === 'paused' ? session : undefined;
}

/** The paused session that this call belongs in, if any. `prompted` says that the call begins a new turn. */
export function pausedSessionFor(
  workspace: Workspace,
  agent: AgentIdentity,
  active: Session | undefined,
  prompted = false,
): Session | undefined {
  // An agent that has since started a new session is working in that one.
  if (active && ownerOf(active) === agent.id) return undefined;
  const known = readAgent(workspace, agent.id);
  const parent = agent.parent ?? known?.parent;
  // A subagent that begins work is part of its parent's turn.
  const turnOwner = isInTurn(known) && !prompted ? known : parent ? readAgent(workspace, parent) : undefined;
  return pausedSessionOf(workspace, turnOwner, active?.id);
}

/** The recent agents of one conversation: its main agent and the subagents. */
export function agentsOfConversation(store: Store, conversation: string): AgentPresence[] {
  return readRecentAgents(store.workspace, store.now()).filter(
    ({ id, parent }) => id === conversation || parent === conversation,
  );
}

/** `pausedSessionFor` for a command. A subagent's shell can look like its parent's, and then only the variables differ. */
export function pausedSessionOfCaller(guard: Guard, active: Session | undefined): Session | undefined {
  const { actor, workspace, env } = guard;
  if (actor.kind !== 'agent' || actor.agent.id === '') return undefined;
  const own = pausedSessionFor(workspace, actor.agent, active);
  if (own || !env.ACTIVE_SESSION_ID || env.ACTIVE_SESSION_ID === active?.id) return own;
  return agentsOfConversation(guard, actor.agent.id)
    .filter(({ parent, session }) => parent !== undefined && session === env.ACTIVE_SESSION_ID)
    .map((subagent) => pausedSessionOf(workspace, subagent))
    .find(Boolean);
}

const MAX_SPANS = 50;

/** When the agent worked in a paused session. Its words are read from a transcript later, and filed by their times. */
export function readTurnSpans(workspace: Workspace, agent: string): TurnSpan[] {
  return spansOf(readAgent(workspace, agent));
}

function spansOf(record: AgentRecord | undefined): TurnSpan[] {
  const namesSession = (span: TurnSpan | null): boolean => /^[^./\\][^/\\]*$/.test(span?.session ?? '');
  return Array.isArray(record?.pausedTurns) ? record.pausedTurns.filter(namesSession) : [];
}

export function openTurnSpan(workspace: Workspace, agent: string, session: string, from: number): void {
  amendAgent(workspace, agent, (record) => {
    const spans = spansOf(record);
    const last = spans.at(-1);
    if (last?.session === session && last.to === undefined) return {};
    const earlier = closed(spans, from);
    // A subagent can be started again during one pause, after work elsewhere.
    const span = { session, from: Math.max(from, earlier.at(-1)?.to ?? 0) };
    return { pausedTurns: [...earlier, span].slice(-MAX_SPANS) };
  });
}

export function closeTurnSpan(workspace: Workspace, agent: string, endedAt: number): void {
  if (readTurnSpans(workspace, agent).some(({ to }) => to === undefined))
    amendAgent(workspace, agent, (record) => ({ pausedTurns: closed(spansOf(record), endedAt) }));
}

function closed(spans: TurnSpan[], endedAt: number): TurnSpan[] {
  return spans.map((span) => ({ ...span, to: span.to ?? endedAt }));
}
