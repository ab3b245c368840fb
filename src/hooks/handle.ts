import { noteClient } from '../agents/actor.js';
import type { Guard } from '../agents/guard.js';
import { allowFastPath, closeCall, openCall, readAgent } from '../agents/presence.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { asGuardError } from '../lib/errors.js';
import { staleIdMessage } from '../sessions/active.js';
import { attend, leave } from '../sessions/attendance.js';
import { variablesFor } from '../sessions/variables.js';
import { ensureWatchlist } from '../sessions/watchlist.js';
import { isDropped } from '../workspace/files.js';
import { dropOldNotes } from '../workspace/housekeeping.js';
import type { CallContext } from '../writes/call-context.js';
import { deliverRest, makeArtifactFolders } from '../writes/worktree-copies.js';
import { loadCallContext } from './active-session.js';
import { afterTool } from './after-tool.js';
import { beforeTool } from './before-tool.js';
import { briefingFor, installEnvironment, surveySessions } from './conversation.js';
import { combine } from './verdicts.js';

/** File times come from a coarser clock than `Date`, and may lag it by this much. */
const CLOCK_SLACK_MS = 10;
/** In place of the session that an agent was briefed on. No session has this id. */
const FORGOTTEN = '.';

/** The one function that decides. Every host's events, and the ACP proxy's, come here. */
export async function handleEvent(outer: Guard, event: HookEvent): Promise<Verdict> {
  const guard: Guard = { ...outer, actor: { kind: 'agent', agent: event.agent } };
  const lookedAt = new Date(Date.now() - CLOCK_SLACK_MS);
  // These two may change which session is active, so they come before the look.
  const opening = await openingOf(guard, event);
  const { callContext, verdict: found } = await loadCallContext(guard);
  const briefed = await warnOnError(guard, () => keepAttendance(callContext, event, lookedAt));
  const verdict = await decide(callContext, event);
  return combine(found, opening, opening?.refuse ? undefined : briefed, verdict);
}

/** Bookkeeping that fails, as on a full disk, earns a warning. It never keeps a call from being judged. */
async function warnOnError<T>(guard: Guard, work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    guard.notify({ kind: 'warning', message: asGuardError(error).message });
    return undefined;
  }
}

async function openingOf(guard: Guard, event: HookEvent): Promise<Verdict | undefined> {
  if (event.kind === 'typed-command')
    return (await import('./typed-command.js')).runTypedCommand(guard, event);
  if (event.kind !== 'agent-start' || event.agent.parent) return undefined;
  const closed = await warnOnError(guard, async () =>
    (await import('../lifecycle/idle.js')).closeIfIdle(guard),
  );
  if (!closed) return undefined;
  const { id } = closed.session;
  return {
    context: `session-guard: ${id} was closed because it was idle. If this work continues it, run: session-guard resume ${id}`,
  };
}

/** Records that the agent is here, and briefs it if it is starting or the session has changed under it. */
function keepAttendance(callContext: CallContext, event: HookEvent, lookedAt: Date): Verdict {
  const { guard, agent, active } = callContext;
  const { workspace } = guard;
  if (event.kind === 'agent-end') return {};
  // With no record of who has been briefed, only a start can be told from the rest.
  if (isDropped(workspace.state))
    return event.kind === 'agent-start' && (active || !agent.subagent)
      ? { context: briefingFor(callContext) }
      : {};
  if (event.kind === 'before-tool' && event.call.kind === 'shell') openCall(workspace, agent.id, event.cwd);
  // A call that the person declined or interrupted never reports back.
  if (event.kind === 'prompt' || event.kind === 'turn-end') closeCall(workspace, agent.id);
  noteClient(workspace, agent, event.kind === 'agent-start');
  const known = readAgent(workspace, agent.id);
  if (!known && event.kind !== 'agent-start') ensureWatchlist(workspace);
  const session = active?.id ?? '';
  const unaware = known?.briefedOn !== session;
  const outdated = unaware && known?.briefedOn !== undefined;
  const briefed =
    event.kind === 'agent-start' ||
    (unaware && (event.kind === 'prompt' || event.kind === 'typed-command')) ||
    (outdated && event.kind === 'after-tool');
  // Compaction may drop the briefing, and not every host starts the agent again after it.
  attend(guard, agent, active, briefed ? session : event.kind === 'compaction' ? FORGOTTEN : undefined);
  // While a briefing is owed, the shim must not skip the call that could carry it.
  allowFastPath(
    workspace,
    agent.id,
    (outdated && !briefed) || event.kind === 'compaction' ? new Date(0) : lookedAt,
  );
  if (briefed) makeArtifactFolders(callContext);
  return briefed && (active || outdated || !agent.subagent) ? { context: briefingFor(callContext) } : {};
}

async function decide(callContext: CallContext, event: HookEvent): Promise<Verdict | undefined> {
  const { guard, active, agent } = callContext;
  switch (event.kind) {
    case 'before-tool':
      return beforeTool(callContext, event);
    case 'after-tool':
      return afterTool(callContext, event);
    case 'shell-env':
      // Empty values, since the host's own environment may hold stale ones.
      return {
        env: active
          ? variablesFor(guard.workspace, active)
          : { ACTIVE_SESSION_ID: '', SESSION_ARTIFACTS_DIR: '' },
      };
    case 'typed-command':
      return undefined;
    case 'agent-start':
      await capture(guard, event);
      return warnOnError(guard, () => startConversation(callContext, event.envFile));
    default:
      if (event.kind !== 'prompt') await warnOnError(guard, () => deliverRest(callContext));
      await capture(guard, event);
      // An agent under `exec` lasts as long as its process, however many conversations that holds.
      if (event.kind === 'agent-end' && agent.id !== guard.env.SESSION_GUARD_AGENT)
        leave(guard, agent.id, active);
      // A command left running in the background can make a session after its own sweep.
      return event.kind === 'prompt' ? warnOnError(guard, () => surveySessions(guard.workspace)) : undefined;
  }
}

function startConversation({ guard, active, agent }: CallContext, envFile: string | undefined): Verdict {
  if (envFile) installEnvironment(guard.workspace, envFile);
  if (agent.parent) return {};
  dropOldNotes(guard.workspace);
  const stale = staleIdMessage(guard, active);
  const staleNote = stale === undefined ? undefined : `session-guard: ${stale}`;
  // With an env file the variable is put right; without one, the model must know not to trust it.
  return combine(surveySessions(guard.workspace), {
    notice: staleNote,
    context: envFile ? undefined : staleNote,
  });
}

function capture(guard: Guard, event: HookEvent): Promise<unknown> {
  return warnOnError(guard, async () => (await import('../history/capture.js')).captureHistory(guard, event));
}
