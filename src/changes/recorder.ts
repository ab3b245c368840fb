// Records what calls change. Each start and end of a call scans the files that the call could change.
import type { AgentIdentity, FileChange } from '../hosts/hook-event.js';
import { quickHash, within } from '../workspace/paths.js';
import { authorsOf, capture } from './capture/capture.js';
import { Disk } from './capture/disk.js';
import type { Recording } from './capture/recording.js';
import { type Depth, type ScanRequest, scanCheckout, scanPaths } from './capture/scan.js';
import { isIgnoreFile } from './capture/watched-files.js';
import { noteGrowth, pruneIfDue } from './retention/schedule.js';
import { type NamedPath, type OpenCall, WRAPPED_PROGRAM } from './rules/attribution.js';
import { blobOf, type Change } from './rules/change.js';
import { fingerprint, MAX_COMPARED_BYTES } from './rules/edits.js';
import { isRecordable } from './rules/scope.js';
import * as calls from './store/calls.js';
import type { ChangeRecord } from './store/location.js';
import type { Lock } from './store/lock.js';
import { BlobWriter } from './store/objects.js';
import { readScanState } from './store/scan-state.js';
import { ensureStore } from './store/setup.js';
import { Snapshot } from './store/snapshot.js';

/** If a command names more files than this, the names are ignored and its changes count as `observed`. */
const MAX_NAMES = 500;
/**
 * A client starts parallel calls together. So a call that is older than this when the same agent starts another is
 * assumed to have been left running in the background.
 */
const PARALLEL_WITHIN_MS = 5000;
/** How long a client and the hook may take between them to report that a call has ended. */
const REPORTING_MS = 3000;
const MAX_STORED_AHEAD = 8;
const SETS_ASIDE = /\b(?:commit|stash|autostash|lint-staged|lefthook)\b/;

/** A tool call, as the record needs to know it. */
export interface RecordedCall {
  /** The client's name for the tool. */
  tool: string;
  /** The client's id of the call. */
  callId?: string;
  /** For a shell call. It may change any file, not only those in `changes`. */
  command?: string;
  /** The command runs no program whose writes are unknown. */
  fullyKnown?: boolean;
  /** What the call says it will do, with absolute paths in which links are resolved. */
  changes: FileChange[];
}

/** How a call ended, as its client reports it. */
export interface Outcome {
  failed?: boolean;
  /** How long it ran, not counting a wait for approval. */
  durationMs?: number;
  /** The command goes on running, under the client's id for the task if there is one. */
  background?: { taskId?: string };
}

/** Records what has changed until now, which is not this call's doing, and opens the call. */
export function beginCall(
  recording: Recording,
  agent: AgentIdentity,
  call: RecordedCall,
  waiting = false,
): void {
  const { record } = recording;
  const opened = openedCall(record, agent, call);
  if (!opened.command && opened.names.length === 0) return;
  ensureStore(record);
  for (const earlier of calls.callsOf(record, agent.id)) {
    // A retried edit replaces the earlier attempt, whose failure the client never reported.
    const isRetry = call.callId
      ? earlier.callId === call.callId
      : !earlier.command && earlier.key === opened.key;
    const isLeftRunning = isForeground(earlier) && opened.openedAt - earlier.openedAt > PARALLEL_WITHIN_MS;
    if (isRetry) calls.removeCall(record, earlier.id);
    else if (isLeftRunning) calls.updateCall(record, earlier.id, { background: true });
  }
  // Opened before the scan, so that the call is known even if this hook is killed while it waits for the lock.
  calls.addCall(record, { ...opened, names: opened.names.map(withoutStrings), starting: true, waiting });
  scanFor(recording, opened, {
    calls: (open) => open.filter(({ id }) => id !== opened.id),
    after() {
      const snapshot = new Snapshot(record);
      storeNamedFiles(record, snapshot, opened.names);
      // An edit's strings are kept only for a file that the record covers, since another may hold secrets.
      const names = opened.names.map((name) => (snapshot.entry(name.path) ? name : withoutStrings(name)));
      const stash = opened.command ? readScanState(record).git?.stashes.at(-1) : undefined;
      calls.updateCall(record, opened.id, { starting: false, names, stash, scannedAt: Date.now() });
    },
  });
}

/** The client is asking the person about a call: the one with this id, or else the agent's latest. */
export function noteDialog({ record }: Recording, agent: AgentIdentity, callId?: string): void {
  const call = calls
    .callsOf(record, agent.id)
    .findLast((open) => (callId ? open.callId === callId : !open.background && !open.waiting));
  if (call) calls.updateCall(record, call.id, { waiting: true });
}

/** An interrupt can stop an agent's subagents too, and the client then says nothing of their commands. */
export function noteInterrupt({ record }: Recording, agent: AgentIdentity): void {
  for (const call of calls.openCalls(record))
    if (call.parent === agent.id && isForeground(call))
      calls.updateCall(record, call.id, { background: true });
}

function isForeground({ command, background, tool }: OpenCall): boolean {
  return command && !background && tool !== WRAPPED_PROGRAM;
}

/** Closes the call. Returns the agent's changes since it last reported, with the `shared` ones that it may have made. */
export function endCall(
  recording: Recording,
  agent: AgentIdentity,
  call: RecordedCall,
  { failed, durationMs, background }: Outcome = {},
): Change[] {
  const { record } = recording;
  const given = openedCall(record, agent, call);
  if (!given.command && given.names.length === 0) return [];
  const opened = startOf(given, calls.callsOf(record, agent.id));
  // If the call's start was not recorded, a file missing from an incomplete snapshot may have existed all along.
  const isTrusted = opened !== undefined || readScanState(record).scannedAt !== undefined;
  const ending = { ...given, starting: true, ...opened };
  // Take an edit's paths from its end, since the person may have altered it in the dialog. Keep a command's from its
  // start, since its globs now match other files.
  if (!given.command) ending.names = isTrusted ? given.names : [];
  if (durationMs !== undefined && opened) {
    const ranFrom = Date.now() - durationMs - REPORTING_MS;
    if (ranFrom > opened.openedAt)
      Object.assign(ending, { waiting: true, ranFrom, mayHaveRunEarlier: !opened.waiting });
  }
  const outcome: Partial<OpenCall> = { ending: failed ? 'failed' : 'succeeded' };
  // A command that continues in the background may not have made its changes yet, so none is attributed with certainty.
  if (background) outcome.starting = true;
  // Likewise if the call was open for long and the client gives no running time: it may have been awaiting approval.
  if (given.command && durationMs === undefined && Date.now() - (opened?.scannedAt ?? 0) > REPORTING_MS)
    outcome.starting = true;

  const command = call.command ?? '';
  return scanFor(recording, given.command ? ending : given, {
    reporter: agent.id,
    restores:
      /\b(?:checkout|restore|cherry-pick|revert)\b/.test(command) && !/\b(?:add|commit)\b/.test(command),
    calls: (open) => [
      ...open.filter(({ id }) => id !== ending.id),
      { ...ending, done: open.find(({ id }) => id === ending.id)?.done, ...outcome },
    ],
    after(changes) {
      if (background) {
        const running = { names: [], starting: false, waiting: false, background: true, outlivesTurn: true };
        calls.addCall(record, { ...ending, ...running, taskId: background.taskId });
      } else if (opened) calls.removeCall(record, opened.id);
      return collect(record, agent.id, changes);
    },
  });
}

/** Which of an agent's calls have ended without reporting back. */
export type Ended = (call: calls.StoredCall) => boolean;

/** The end of a turn ends every call except background commands that are still running, or whose state is unknown. */
export function endedWithTurn(running?: string[]): Ended {
  return ({ outlivesTurn, taskId }) =>
    !outlivesTurn ||
    (running !== undefined && (taskId === undefined ? running.length === 0 : !running.includes(taskId)));
}

/**
 * At a prompt, a stop or an interrupt: records what has changed, and closes the agent's calls that have ended.
 * Returns the changes that those may have made.
 */
export function endCalls(
  recording: Recording,
  agent: AgentIdentity,
  hasEnded: Ended = endedWithTurn(),
  depth: Depth = 'thorough',
): Change[] {
  const { record } = recording;
  const own = calls.callsOf(record, agent.id);
  const ended = own.filter(hasEnded);
  const isEnded = ({ id }: OpenCall): boolean => ended.some((call) => call.id === id);
  for (const { id } of own.filter((call) => !isEnded(call))) calls.updateCall(record, id, {});
  const request: ScanRequest<Change[]> = {
    paths: ended.flatMap(pathsOf),
    reporter: agent.id,
    calls: (open) => open.map((call) => (isEnded(call) ? { ...call, ending: 'abandoned' } : call)),
    after(changes) {
      for (const { id } of ended) calls.removeCall(record, id);
      return collect(record, agent.id, changes);
    },
  };
  const made = scanCheckout(recording, request, depth);
  pruneIfDue(recording, depth === 'thorough');
  return made;
}

/** Records all that has changed, so that a call which would destroy work is judged by who owns it now. */
export function recordCheckout(recording: Recording): void {
  const request = { paths: [], holding: 'set-aside' as const, after: () => undefined };
  scanCheckout(recording, request, 'listed');
}

/** Records what has changed in these files and folders, and runs `work` while the store is still locked. */
export function withPathsRecorded<T>(
  recording: Recording,
  paths: string[],
  work: (fresh: Change[], lock: Lock) => T,
): T {
  return scanPaths(recording, { paths, holding: 'nothing', after: work });
}

/** Records the undos that have left a note. */
export function recordUndoNotes(recording: Recording, lock: Lock): void {
  const { record } = recording;
  const state = readScanState(record);
  capture(recording, lock, { secret: ensureStore(record), state, head: state.git?.head, candidates: [] });
}

function scanFor<T>(recording: Recording, call: OpenCall, options: Omit<ScanRequest<T>, 'paths'>): T {
  const request = { ...options, paths: pathsOf(call) };
  // An edit to the ignore rules changes which files are covered.
  const result =
    call.command || request.paths.some(isIgnoreFile)
      ? scanCheckout(recording, request, call.command ? 'command' : 'listed')
      : scanPaths(recording, request);
  pruneIfDue(recording, false);
  return result;
}

function withoutStrings(name: NamedPath): NamedPath {
  return { ...name, replacements: undefined };
}

function pathsOf({ names }: OpenCall): string[] {
  return names.map(({ path }) => path);
}

function collect(record: ChangeRecord, agent: string, changes: Change[]): Change[] {
  return [
    ...calls.takeUnreported(record, agent),
    ...changes.filter((change) => authorsOf(change).includes(agent)),
  ];
}

function openedCall(record: ChangeRecord, agent: AgentIdentity, call: RecordedCall): calls.StoredCall {
  const { tool, callId, command } = call;
  const isSweep = command !== undefined && call.changes.length > MAX_NAMES;
  const names = isSweep ? [] : namesOf(record, call);
  return {
    id: calls.newCallId(),
    key: quickHash(command ?? JSON.stringify(names)),
    checkout: record.checkout,
    openedAt: Date.now(),
    agent: agent.id,
    parent: agent.parent,
    tool,
    callId,
    names,
    command: command !== undefined,
    fullyKnown: call.fullyKnown && !isSweep,
    setsAside: SETS_ASIDE.test(command ?? ''),
  };
}

/**
 * The open call that matches an after-tool event. A client without call ids may describe a call differently at its
 * start and its end.
 */
function startOf(given: calls.StoredCall, open: calls.StoredCall[]): calls.StoredCall | undefined {
  const alike = open.filter(({ command, outlivesTurn }) => command === given.command && !outlivesTurn);
  const unidentified = alike.filter(({ callId }) => !callId || !given.callId);
  return (
    alike.findLast(({ callId }) => callId !== undefined && callId === given.callId) ??
    alike.findLast(({ key }) => key === given.key) ??
    unidentified.findLast((call) => call.command || pathsOf(call).join('\0') === pathsOf(given).join('\0'))
  );
}

function namesOf({ checkout }: ChangeRecord, { command, changes }: RecordedCall): NamedPath[] {
  return changes.flatMap((change): NamedPath[] => {
    const path = within(checkout, change.path);
    if (path === undefined || !isRecordable(path) || change.action === 'mkdir') return [];
    // `git clean` and `git stash -a` remove a whole folder's untracked files, and so name none.
    if (change.action === 'remove') return change.ignoredToo ? [] : [{ path, removes: true }];
    const name: NamedPath = { path, movedFrom: change.movedFrom && within(checkout, change.movedFrom) };
    if (changes.some((other) => other !== change && other.path === change.path)) return [name];
    const content = change.action === 'write' ? change.content : undefined;
    if (content !== undefined && content.length <= MAX_COMPARED_BYTES) name.expected = fingerprint(content);
    if (change.action === 'edit' && command === undefined) name.replacements = change.replacements;
    return [name];
  });
}

/**
 * Stores loose copies of the files that a call names. The first snapshot is packed, and reading a pack would make the
 * call's after-hook start git.
 */
function storeNamedFiles(record: ChangeRecord, snapshot: Snapshot, names: NamedPath[]): void {
  const [disk, writer] = [new Disk(record.checkout), new BlobWriter(record)];
  try {
    for (const { path } of names.slice(0, MAX_STORED_AHEAD)) {
      const version = snapshot.version(path);
      const file = version && !writer.has(blobOf(version)) ? disk.read(path) : undefined;
      if (file?.bytes && file.version === version) writer.add(blobOf(version), file.bytes);
    }
    writer.finish();
    noteGrowth(record, writer.bytes);
  } finally {
    writer.close();
  }
}
