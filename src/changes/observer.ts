// Feeds the record from hook events. Nothing here may keep a tool from running.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { readAgent } from '../agents/presence.js';
import { readForgotten } from '../history/forgotten/markers.js';
import type { FileChange, HookEvent, ToolCall, Verdict } from '../hosts/hook-event.js';
import { asGuardError } from '../lib/errors.js';
import { parseObject } from '../lib/json.js';
import { pausedSessionOf } from '../sessions/paused-turns.js';
import { onlyReads } from '../shell/reads-only.js';
import { readTextLines, statOf } from '../workspace/files.js';
import { checkoutOf } from '../workspace/git/worktree.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import { findGuarded } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { effectsOf } from '../writes/judge-shell.js';
import { locate } from '../writes/write-facts.js';
import type { Recording } from './capture/recording.js';
import { caughtUpWatcher } from './capture/watcher.js';
import { recordingFor, whyNotRecording } from './open.js';
import {
  beginCall,
  type Ended,
  endCall,
  endCalls,
  endedWithTurn,
  noteDialog,
  noteInterrupt,
  recordCheckout,
  withPathsRecorded,
} from './recorder.js';
import type { Change } from './rules/change.js';
import { callsOf, otherCheckoutsWithCalls } from './store/calls.js';
import { type ChangeRecord, locateRecord } from './store/location.js';
import { currentPrompt, setPrompt } from './store/prompts.js';
import { ensureStore } from './store/setup.js';

type ToolEvent = Extract<HookEvent, { call: ToolCall }>;

/** The git commands that write no file of the checkout but those that they name. Others can, or can run hooks. */
const PLAIN_GIT = ['mv', 'rm', 'add', 'status', 'diff', 'log', 'show', 'ls-files', 'rev-parse'];

/**
 * Records what an event shows, given the guard's answer to it. Returns the changes that the agent's call made
 * or may have made: when it reports back, or else when the turn ends.
 */
export async function recordEvent(
  callContext: CallContext,
  event: HookEvent,
  verdict: Verdict = {},
): Promise<Change[]> {
  if (verdict.refuse || !concernsRecord(event)) return [];
  const made = await whileRecording<Change[]>(callContext, (recording) => {
    if (event.kind === 'dialog') {
      noteDialog(recording, callContext.agent, event.callId);
      return [];
    }
    if (!('call' in event)) return atBoundary(callContext, recording, event);
    notePrompt(callContext.guard, recording.record, event);
    return event.call.kind === 'shell'
      ? atCommand(callContext, recording, event, event.call, verdict)
      : atEdit(callContext, recording, event, verdict);
  });
  return made ?? [];
}

/** Brings the record of a checkout, or of some of its `paths`, up to date before a destructive call is judged by it. */
export async function recordBeforeJudging(
  callContext: CallContext,
  record: ChangeRecord,
  paths?: string[],
): Promise<void> {
  await whileRecording(callContext, async (own) => {
    const recording = { ...own, record };
    if (paths) withPathsRecorded(recording, paths, () => undefined);
    else recordCheckout(await withWatcher(recording));
  });
}

/** A failure earns a warning, and never stops the call. */
async function whileRecording<T>(
  callContext: CallContext,
  work: (recording: Recording) => T | Promise<T>,
): Promise<T | undefined> {
  const { guard } = callContext;
  try {
    if (whyNotRecording(guard)) return undefined;
    const recording: Recording = {
      ...recordingFor(guard, callContext.active?.id),
      sessionOf: (author) => sessionOf(callContext, author),
    };
    ensureStore(recording.record);
    return await work(recording);
  } catch (error) {
    reportFailure(guard, error);
    return undefined;
  }
}

/** Attaches the watcher, once it has caught up. Scan at once, since later changes may not have reached it yet. */
async function withWatcher(recording: Recording): Promise<Recording> {
  return { ...recording, watcher: await caughtUpWatcher(recording.record) };
}

/**
 * The session that a change belongs to. The author need not be the caller: one agent's hook can find another's change.
 */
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
  return ['agent-start', 'prompt', 'dialog', 'calls-ended', 'turn-end', 'agent-end'].includes(event.kind);
}

export function reportFailure(guard: Guard, error: unknown): void {
  const message = `Changes are not being recorded: ${asGuardError(error).message} See: session-guard doctor`;
  guard.notify({ kind: 'warning', message });
}

/** Handles an event, such as a prompt or the end of a turn, that closes the calls which never reported their end. */
async function atBoundary(
  { guard, agent }: CallContext,
  recording: Recording,
  event: HookEvent,
): Promise<Change[]> {
  const hasEnded = endedBy(event);
  const isTurn = event.kind === 'prompt' || event.kind === 'turn-end';
  // Scanning at these events means that no tool call pays for the first snapshot. Clients give other endings too little
  // time.
  const alwaysScans = isTurn || (event.kind === 'agent-start' && !agent.parent);
  const made: Change[] = [];
  for (const where of inCheckouts(guard, agent.id, recording)) {
    const isThorough = alwaysScans && where === recording;
    if (isThorough || callsOf(where.record, agent.id).some(hasEnded))
      made.push(...endCalls(await withWatcher(where), agent, hasEnded, isThorough ? 'thorough' : 'command'));
  }
  if (event.kind === 'turn-end' && event.interrupted) noteInterrupt(recording, agent);
  if (event.kind !== 'agent-end' && event.kind !== 'calls-ended') notePrompt(guard, recording.record, event);
  return made;
}

function endedBy(event: HookEvent): Ended {
  if (event.kind === 'agent-end') return () => true;
  if (event.kind !== 'calls-ended')
    return endedWithTurn(event.kind === 'turn-end' ? event.backgroundCalls : undefined);
  return ({ callId, outlivesTurn }) => !outlivesTurn && (event.callIds?.includes(callId ?? '') ?? true);
}

async function atCommand(
  callContext: CallContext,
  recording: Recording,
  event: ToolEvent,
  { command: given, dialect, background, taskId }: Extract<ToolCall, { kind: 'shell' }>,
  verdict: Verdict,
): Promise<Change[]> {
  const { guard, agent } = callContext;
  const command = verdict.ask?.command ?? verdict.command ?? given;
  const call = { tool: event.tool ?? 'shell', callId: event.callId, command, changes: [] };
  if (event.kind === 'before-tool') {
    const effects = await effectsOf(callContext, command, event.cwd, dialect);
    const changes = effects.changes.map((change) => resolved(guard, change, event.cwd));
    const fullyKnown =
      effects.complete && (effects.git ?? []).every(({ subcommand }) => PLAIN_GIT.includes(subcommand));
    beginCall(await withWatcher(recording), agent, { ...call, changes, fullyKnown }, Boolean(verdict.ask));
    return [];
  }
  const { failed, durationMs } = event;
  const outcome = { failed, durationMs, background: background && { taskId } };
  const made: Change[] = [];
  for (const where of inCheckouts(guard, agent.id, recording))
    made.push(...endCall(await withWatcher(where), agent, call, outcome));
  return made;
}

function atEdit(
  { guard, agent }: CallContext,
  recording: Recording,
  event: ToolEvent,
  { ask, moved, paths = moved }: Verdict,
): Change[] {
  const { checkout, root } = guard.workspace;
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
    const call = { tool: event.tool ?? 'edit', callId: event.callId, changes: own };
    if (event.kind === 'after-tool')
      return endCall(where, agent, call, { failed: event.failed, durationMs: event.durationMs });
    beginCall(where, agent, call, Boolean(ask));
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
  const others = otherCheckoutsWithCalls(own.record, agent).flatMap(
    (folder) => recordingAt(guard, own, folder) ?? [],
  );
  return [...others.filter((other) => other !== own), own];
}

/** Notes what the person has asked the agent, or a subagent's task once the client has written it down. */
export function notePrompt(
  { config, workspace }: Guard,
  record: ChangeRecord,
  { agent, prompt, task }: Pick<HookEvent, 'agent' | 'prompt' | 'task'>,
): void {
  const note = (text: string | undefined): void =>
    setPrompt(record, agent, text && readForgotten(workspace).blank(text));
  if (!config.history) {
    if (prompt || currentPrompt(record, agent.id)) note(undefined);
  } else if (prompt) note(prompt);
  else if (task && !currentPrompt(record, agent.id)) {
    const [firstLine = ''] = statOf(task.file)?.isFile() ? readTextLines(task.file) : [];
    const text = task.textOf(parseObject(firstLine) ?? {});
    if (text) note(text);
  }
}
