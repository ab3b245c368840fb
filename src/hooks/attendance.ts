// Keeps an agent's record up to date with each of its events, and briefs it when that is due.
import { clientOfHook } from '../agents/actor.js';
import { type AgentRecord, runningCommand, type ShellCommand } from '../agents/identity.js';
import { type DiskClock, readRecentAgents, setTurn } from '../agents/presence.js';
import type { HookEvent, StartCause, Verdict } from '../hosts/hook-event.js';
import { isFromFailedAttempt } from '../lib/caller.js';
import { recordPresence } from '../sessions/attendance.js';
import { recordEvents } from '../sessions/events.js';
import { closeTurnSpan, openTurnSpan } from '../sessions/paused-turns.js';
import { pausedAt } from '../sessions/session.js';
import { isStateReadOnly } from '../workspace/files.js';
import { warnOnError } from '../workspace/store.js';
import { makeArtifactFolders } from '../writes/worktree-copies.js';
import { beginsTurn, type Call } from './call.js';
import { briefingFor } from './conversation.js';

/** Stored in place of the session that an agent was briefed on, to force a new briefing. No session has this id. */
const FORGOTTEN = '.';

export async function updatePresence(call: Call): Promise<Verdict> {
  const { guard, agent, active, event } = call;
  if (isStateReadOnly(guard.workspace.state)) {
    // Without state there is no telling who has been briefed, so brief only when an agent starts.
    return event.kind === 'agent-start' && (active || !agent.subagent) ? { context: briefingFor(call) } : {};
  }
  if (event.kind === 'agent-end') {
    trackPausedTurn(call);
    return {};
  }
  // A conversation that starts again may do so in a new process.
  const client =
    call.known?.client === undefined || event.kind === 'agent-start' ? clientOfHook(agent) : null;
  const known = recordPresence(guard, agent, active, (current, diskClock) => ({
    client: client ?? current?.client ?? null,
    checkout: guard.workspace.checkout === guard.workspace.root ? undefined : guard.workspace.checkout,
    command: commandAfter(event, current, diskClock),
    ...briefingAfter(call, current),
    ...turnAfter(call, current),
  }));
  trackPausedTurn(call);
  if (event.kind === 'turn-end' && event.error) {
    if (active) recordEvents(guard, active, { type: 'turn-failed', agent: agent.id, reason: event.error });
  } else if (event.kind === 'turn-end' && event.interrupted) interruptSubagents(call);
  return isBriefingDue(call, known) ? brief(call, known) : {};
}

function commandAfter(
  event: HookEvent,
  known: AgentRecord | undefined,
  diskClock: DiskClock,
): ShellCommand | undefined {
  const running = runningCommand(known);
  const isShell = 'call' in event && event.call.kind === 'shell';
  if (isShell && event.kind === 'before-tool') return running ?? { began: diskClock(), cwd: event.cwd };
  // A call that the person declined or interrupted has no event of its own at its end.
  const ends =
    (isShell && event.kind === 'after-tool') || event.kind === 'prompt' || event.kind === 'turn-end';
  return running && ends ? { ...running, ended: diskClock() } : known?.command;
}

/** Whether the agent is at work after this event, and if not, why. */
function turnAfter({ guard, agent, event }: Call, known: AgentRecord | undefined): Partial<AgentRecord> {
  switch (event.kind) {
    case 'prompt':
      return { turn: undefined, prompts: (known?.prompts ?? 0) + 1 };
    case 'before-tool':
      return { turn: undefined };
    case 'dialog':
      return { awaiting: 'answer' };
    case 'agent-start':
      if (event.prompt) return { turn: undefined };
      return event.cause && event.cause !== 'compaction' && !agent.subagent ? { awaiting: 'prompt' } : {};
    case 'turn-end':
      if (event.error)
        return { turn: 'failed', failure: { at: guard.now().toISOString(), reason: event.error } };
      return { turn: event.interrupted ? 'interrupted' : 'over' };
    default:
      return {};
  }
}

/** An interrupt can stop an agent's subagents too, and the client then says nothing of them. */
function interruptSubagents({ guard, agent }: Call): void {
  for (const { id, parent, host, ended } of readRecentAgents(guard.workspace, guard.now())) {
    if (parent === agent.id && host !== 'exec' && !ended) setTurn(guard.workspace, id, 'interrupted');
  }
}

/**
 * Opens or closes the agent's time span in a paused session. While a turn is finishing in one, `active` is that
 * session.
 */
function trackPausedTurn({ guard, agent, active, known, event }: Call): void {
  const now = guard.now().toISOString();
  if (active?.status === 'paused') {
    openTurnSpan(guard.workspace, agent.id, active.id, Date.parse(pausedAt(active) ?? now));
  } else {
    // If the previous turn reported no end, close it at its last call: the new prompt's timestamp is earlier than
    // `now`.
    closeTurnSpan(guard.workspace, agent.id, Date.parse((beginsTurn(event) && known?.lastSeen) || now));
  }
}

function isBriefingDue({ active, event }: Call, known: AgentRecord | undefined): boolean {
  if (event.kind === 'agent-start') return !(event.dropsBriefing && active);
  if (known?.briefedOn === (active?.id ?? '') && !isFromFailedAttempt(known.briefedAt)) return false;
  // The hook of the conversation's start may be running too, and will brief the agent.
  if (!known && event.mayPrecedeStart) return false;
  return beginsTurn(event) || (event.kind === 'after-tool' && known?.briefedOn !== undefined);
}

function briefingAfter(call: Call, known: AgentRecord | undefined): Partial<AgentRecord> {
  const { active, event } = call;
  if (isBriefingDue(call, known)) return { briefedOn: active?.id ?? '', briefedAt: Date.now() };
  // Compaction may drop the briefing, and not every client starts the agent again after it.
  return event.kind === 'compaction' || (event.dropsBriefing && active) ? { briefedOn: FORGOTTEN } : {};
}

async function brief(call: Call, known: AgentRecord | undefined): Promise<Verdict> {
  const { guard, agent, active, event } = call;
  makeArtifactFolders(call);
  // With no session, a subagent needs to be told only if it still believes in an earlier one.
  if (!active && agent.subagent && !known?.briefedOn) return {};
  const short = briefingFor(call);
  // A tool call must not wait for the journals to be read, and a subagent has been given its task by its parent.
  if (!active || event.kind === 'after-tool' || agent.subagent || guard.config.briefing === 'short')
    return { context: short };
  const full = await warnOnError(guard, async () => {
    const { withWork } = await import('../continuity/briefing.js');
    return withWork(short, guard, active, agent.id, causeOf(event, known));
  });
  return { context: full ?? short };
}

/** Where the client does not say, an agent that was briefed and starts again without having left has lost its context. */
function causeOf(event: HookEvent, known: AgentRecord | undefined): StartCause {
  if (event.kind !== 'agent-start') return known?.briefedOn === FORGOTTEN ? 'compaction' : 'startup';
  return event.cause ?? (known?.briefedOn !== undefined && !known.ended ? 'compaction' : 'startup');
}
