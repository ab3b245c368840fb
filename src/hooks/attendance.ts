import { noteClient } from '../agents/actor.js';
import type { AgentPresence } from '../agents/identity.js';
import { allowFastPath, closeCall, openCall, readAgent } from '../agents/presence.js';
import { noteAwaiting, noteFailure, noteInterrupt, noteTurn } from '../agents/turn.js';
import type { HookEvent, StartCause, Verdict } from '../hosts/hook-event.js';
import { leave, recordPresence } from '../sessions/attendance.js';
import { recordEvents } from '../sessions/events.js';
import { ensureWatchlist } from '../sessions/watched-sessions.js';
import { isStateReadOnly } from '../workspace/files.js';
import { warnOnError } from '../workspace/store.js';
import { makeArtifactFolders } from '../writes/worktree-copies.js';
import { briefingFor } from './conversation.js';
import type { HookContext, Observer } from './observer.js';
import { isAffectedByPause } from './paused-turns.js';

/** Stored in place of the session that an agent was briefed on, to force a new briefing. No session has this id. */
const FORGOTTEN = '.';

/** Records that the agent is here, and briefs it if it is starting or the session has changed under it. */
export const attendance: Observer = { otherwise: notePresenceAndBrief };

export const departure: Observer = {
  'agent-end'({ guard, agent, active }) {
    // An agent under `exec` lasts as long as its process, however many conversations that holds.
    if (agent.id !== guard.env.SESSION_GUARD_AGENT) leave(guard, agent.id, active);
    return undefined;
  },
};

async function notePresenceAndBrief(callContext: HookContext, event: HookEvent): Promise<Verdict> {
  const { guard, agent, active, readAt } = callContext;
  const { workspace } = guard;
  if (event.kind === 'agent-end') return {};
  // Without state there is no record of who has been briefed, so brief only when an agent starts.
  if (isStateReadOnly(workspace.state))
    return event.kind === 'agent-start' && (active || !agent.subagent)
      ? { context: briefingFor(callContext) }
      : {};
  if (event.kind === 'before-tool' && event.call.kind === 'shell') openCall(workspace, agent.id, event.cwd);
  // A call that the person declined or interrupted never reports back.
  if (event.kind === 'prompt' || event.kind === 'turn-end') closeCall(workspace, agent.id);
  noteClient(workspace, agent, event.kind === 'agent-start');
  const known = readAgent(workspace, agent.id);
  // The start's hook is running too, and will record and brief the agent. Doing so here would do both twice.
  if (!known && event.mayPrecedeStart) return {};
  if (!known && event.kind !== 'agent-start') ensureWatchlist(workspace);
  const session = active?.id ?? '';
  const unaware = known?.briefedOn !== session;
  const outdated = unaware && known?.briefedOn !== undefined;
  const owed = event.dropsBriefing && active !== undefined;
  const briefed =
    (event.kind === 'agent-start' && !owed) ||
    (unaware && (event.kind === 'prompt' || event.kind === 'typed-command')) ||
    (outdated && event.kind === 'after-tool');
  // Compaction may drop the briefing, and not every host starts the agent again after it.
  recordPresence(
    guard,
    agent,
    active,
    briefed ? session : owed || event.kind === 'compaction' ? FORGOTTEN : undefined,
  );
  const atWork = event.kind === 'prompt' || event.kind === 'before-tool';
  if (atWork && known?.turn) noteTurn(workspace, agent.id, undefined);
  noteStop(callContext, event);
  const betweenTurns = event.kind === 'turn-end' || (known?.turn !== undefined && !atWork);
  // The shim must not skip a call that could carry a briefing that is owed, nor one that begins a turn.
  // Nor can it tell a repeated delivery from a new call.
  allowFastPath(
    workspace,
    agent.id,
    (outdated && !briefed) ||
      owed ||
      event.kind === 'compaction' ||
      betweenTurns ||
      isAffectedByPause(callContext) ||
      event.mayRepeat
      ? new Date(0)
      : readAt,
  );
  if (briefed) makeArtifactFolders(callContext);
  if (!briefed || !(active || outdated || !agent.subagent)) return {};
  const short = briefingFor(callContext);
  // A tool call's bundle has no journal readers, and a subagent has been given its task by its parent.
  if (!active || event.kind === 'after-tool' || agent.subagent || guard.config.briefing === 'short')
    return { context: short };
  const full = await warnOnError(guard, async () =>
    (await import('../continuity/briefing.js')).withWork(
      short,
      guard,
      active,
      agent.id,
      causeOf(event, known),
    ),
  );
  return { context: full ?? short };
}

/** Notes why the agent is not at work, if the event says so. */
function noteStop({ guard, agent, active }: HookContext, event: HookEvent): void {
  const { workspace } = guard;
  if (event.kind === 'dialog') noteAwaiting(workspace, agent.id, 'answer');
  if (event.kind === 'agent-start' && event.cause && event.cause !== 'compaction' && !agent.subagent)
    noteAwaiting(workspace, agent.id, 'prompt');
  if (event.kind !== 'turn-end') return;
  if (event.error) {
    noteFailure(workspace, agent.id, event.error, guard.now());
    if (active) recordEvents(guard, active, { type: 'turn-failed', agent: agent.id, reason: event.error });
  } else if (event.interrupted) noteInterrupt(workspace, agent.id, guard.now());
  else noteTurn(workspace, agent.id, 'over');
}

/** Where the host does not say, an agent that starts again without having left has lost its context. */
function causeOf(event: HookEvent, known: AgentPresence | undefined): StartCause {
  if (event.kind === 'agent-start') return event.cause ?? (known && !known.ended ? 'compaction' : 'startup');
  return known?.briefedOn === FORGOTTEN ? 'compaction' : 'startup';
}
