// Feeds the record from hook events. Nothing here may keep a tool from running.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { readAgent } from '../agents/presence.js';
import type { FileChange, HookEvent, ToolCall, Verdict } from '../hosts/hook-event.js';
import { asGuardError } from '../lib/errors.js';
import { pausedSessionOf } from '../sessions/paused-turns.js';
import { onlyReads } from '../shell/reads-only.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import { findGuarded } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { effectsOf } from '../writes/judge-shell.js';
import { locate } from '../writes/write-facts.js';
import { isTooSlow } from './capture/find-changes.js';
import type { Recording } from './capture/recording.js';
import { recordingFor, whyOff } from './open.js';
import { beginCall, endCall, endCalls } from './recorder.js';
import type { Change } from './rules/change.js';
import { callsOf, dropCalls, ensureCallsFile } from './store/calls.js';
import { locateRecord } from './store/location.js';
import { readScanState } from './store/scan-state.js';
import { ensureStore } from './store/setup.js';
import { dropShimNote, notedCheckout, writeShimNote } from './store/shim-settings.js';
import { notePrompt } from './task.js';

type ToolEvent = Extract<HookEvent, { call: ToolCall }>;

/**
 * Records what an event shows, given the guard's answer to it. Returns the changes that the agent's call made
 * or may have made: when it reports back, or else when the turn ends.
 */
export async function recordEvent(
  callContext: CallContext,
  event: HookEvent,
  verdict: Verdict = {},
): Promise<Change[]> {
  const { guard, agent } = callContext;
  if (verdict.refuse || !concernsRecord(event)) return [];
  try {
    if (whyOff(guard)) {
      writeShimNote(guard.workspace, agent.id, undefined);
      return [];
    }
    warnOfOldShim(guard);
    const recording: Recording = {
      ...recordingFor(guard, callContext.active?.id),
      sessionOf: (author) => sessionOf(callContext, author),
    };
    ensureStore(recording.record);
    if (!('call' in event)) return atTurn(callContext, recording, event);
    notePrompt(guard, recording.record, event);
    return event.call.kind === 'shell'
      ? await atCommand(callContext, recording, event, {
          ...event.call,
          command: verdict.ask?.command ?? verdict.command ?? event.call.command,
        })
      : atEdit(callContext, recording, event, verdict);
  } catch (error) {
    reportFailure(guard, agent.id, error);
    return [];
  }
}

/** One agent's hook can be the first to see another's change. */
function sessionOf(
  { guard, agent, active, workspaceActive }: CallContext,
  author: string | undefined,
): string | undefined {
  if (author === agent.id) return active?.id;
  const { workspace } = guard;
  const paused = author
    ? pausedSessionOf(workspace, readAgent(workspace, author), workspaceActive?.id)
    : undefined;
  return (paused ?? workspaceActive)?.id;
}

function concernsRecord(event: HookEvent): boolean {
  if ('call' in event)
    return event.call.kind === 'shell'
      ? !onlyReads(event.call.command, event.call.dialect)
      : event.call.kind === 'files';
  return ['agent-start', 'prompt', 'turn-end', 'agent-end'].includes(event.kind);
}

export function reportFailure(guard: Guard, agent: string, error: unknown): void {
  const message = `Changes are not being recorded: ${asGuardError(error).message} See: session-guard doctor`;
  guard.notify({ kind: 'warning', message });
  try {
    // The shim then hands each command on, so that recording resumes as soon as it can.
    dropShimNote(guard.workspace, agent);
  } catch {
    // The warning above covers it.
  }
}

/** Only the shim of release 0.1 sets this variable. */
function warnOfOldShim({ env, notify }: Guard): void {
  if (env.SESSION_GUARD_PAYLOAD_HEAD === undefined) return;
  notify({
    kind: 'warning',
    message: 'The hook script here is too old to record what commands change. Run: session-guard init',
  });
}

function atTurn({ guard, agent }: CallContext, recording: Recording, event: HookEvent): Change[] {
  const { record } = recording;
  const ends = event.kind === 'agent-end';
  // A look at these moments keeps the first snapshot out of a tool call. A host allows an ending little time.
  const looks = !ends && !(event.kind === 'agent-start' && agent.parent);
  const made = inCheckouts(guard, agent.id, recording).flatMap((where) =>
    (looks && where === recording) || callsOf(where.record, agent.id).length > 0
      ? endCalls(where, agent)
      : [],
  );
  if (ends) {
    dropCalls(record, agent.id);
    dropShimNote(guard.workspace, agent.id);
  } else {
    notePrompt(guard, record, event);
    allowShim(guard, agent, recording);
  }
  return made;
}

async function atCommand(
  callContext: CallContext,
  recording: Recording,
  event: ToolEvent,
  { command, dialect }: Extract<ToolCall, { kind: 'shell' }>,
): Promise<Change[]> {
  const { guard, agent } = callContext;
  const tool = event.tool ?? 'shell';
  let made: Change[] = [];
  if (event.kind === 'before-tool') {
    const { changes } = await effectsOf(callContext, command, event.cwd, dialect);
    beginCall(recording, agent, {
      tool,
      command,
      changes: changes.map((change) => resolved(guard, change, event.cwd)),
    });
  } else {
    made = inCheckouts(guard, agent.id, recording).flatMap((where) =>
      endCall(where, agent, { tool, command, changes: [] }),
    );
  }
  allowShim(guard, agent, recording);
  return made;
}

function atEdit(
  { guard, agent }: CallContext,
  recording: Recording,
  event: ToolEvent,
  { moved, paths = moved }: Verdict,
): Change[] {
  const { checkout, root } = guard.workspace;
  if (event.kind === 'before-tool') allowShim(guard, agent, recording);
  const asked = event.call.kind === 'files' ? event.call.changes : [];
  const changes = asked
    .map((change) => resolved(guard, { ...change, path: paths?.get(change.path) ?? change.path }, event.cwd))
    .flatMap((change) => {
      // An artifact written in a worktree is delivered to the session itself before the call's end is recorded.
      const inner = checkout === root ? undefined : within(path.join(checkout, SESSIONS_DIR), change.path);
      return inner ? [change, { ...change, path: path.join(root, SESSIONS_DIR, inner) }] : [change];
    });
  const places = new Map<string, { where: Recording; changes: FileChange[] }>();
  for (const change of changes) {
    const where = recordingAt(guard, recording, path.dirname(change.path));
    if (where && !places.get(where.record.local)?.changes.push(change))
      places.set(where.record.local, { where, changes: [change] });
  }
  return [...places.values()].flatMap(({ where, changes: own }) => {
    const call = { tool: event.tool ?? 'edit', changes: own };
    if (event.kind === 'after-tool') return endCall(where, agent, call, event.failed);
    beginCall(where, agent, call);
    return [];
  });
}

function resolved({ workspace }: Guard, change: FileChange, cwd: string): FileChange {
  return {
    ...change,
    path: locate(workspace, change.path, cwd, change.action === 'remove').file,
    movedFrom: change.movedFrom && locate(workspace, change.movedFrom, cwd, true).file,
  };
}

/** The recording for the checkout that holds a folder, which may be another worktree than the agent's. */
function recordingAt(guard: Guard, own: Recording, folder: string): Recording | undefined {
  const { record } = own;
  if (!record.repository || checkoutOf(folder)?.top === record.repository.top) return own;
  const workspace = findGuarded(folder, guard.env);
  const other = workspace && locateRecord(workspace, guard.env);
  if (other?.store !== record.store) return undefined;
  return other.local === record.local ? own : { ...own, record: other };
}

/** A `cd` can take an agent to another worktree while a command runs, which must then end in both. */
function inCheckouts(guard: Guard, agent: string, own: Recording): Recording[] {
  const began = notedCheckout(guard.workspace, agent) ?? own.record.checkout;
  const other = began === own.record.checkout ? own : recordingAt(guard, own, began);
  return other && other !== own && callsOf(other.record, agent).length > 0 ? [other, own] : [own];
}

function allowShim(guard: Guard, agent: CallContext['agent'], { record }: Recording): void {
  ensureCallsFile(record, agent);
  writeShimNote(guard.workspace, agent.id, isTooSlow(readScanState(record)) ? undefined : record);
}
