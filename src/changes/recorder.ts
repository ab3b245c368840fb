// Records what calls change. Each start and end of a call looks at the files that the call could change.
import type { AgentIdentity, FileChange } from '../hosts/hook-event.js';
import { uniqueToken } from '../workspace/files.js';
import { quickHash, within } from '../workspace/paths.js';
import { Disk } from './capture/disk.js';
import { isIgnoreFile, lookAtAll, lookAtPaths, type Occasion } from './capture/find-changes.js';
import type { Recording } from './capture/recording.js';
import type { NamedPath, OpenCall } from './rules/attribution.js';
import type { Change } from './rules/change.js';
import { expectedOf, MOST_COMPARED_BYTES } from './rules/expected.js';
import { isRecordable } from './rules/scope.js';
import * as calls from './store/calls.js';
import type { ChangeRecord } from './store/location.js';
import { currentPrompt } from './store/prompts.js';
import { readScanState } from './store/scan-state.js';

/** A command that names more files than this is a sweep, and what it does is `observed`. */
const MOST_NAMES = 500;

/** A tool call, as the record needs to know it. */
export interface RecordedCall {
  /** The host's name for the tool. */
  tool: string;
  /** For a shell call. It may change any file, not only those in `changes`. */
  command?: string;
  /** What the call says it will do, with absolute paths in which links are resolved. */
  changes: FileChange[];
}

/** Records what has changed until now, which is not this call's doing, and opens the call. */
export function beginCall(recording: Recording, agent: AgentIdentity, call: RecordedCall): void {
  const { record } = recording;
  const names = namesOf(record, call, true);
  if (call.command === undefined && names.length === 0) return;
  look(recording, call, names, {
    calls: () => openCalls(record),
    after(changes) {
      handOver(record, changes);
      calls.markOpen(
        record,
        agent,
        names.length > 0 ? keyOf(call, names) : calls.PLAIN_COMMAND,
        call.tool,
        names,
      );
    },
  });
}

/** Closes the call. Returns the changes that it made or, where they are `shared`, may have made. */
export function endCall(
  recording: Recording,
  agent: AgentIdentity,
  call: RecordedCall,
  failed = false,
): Change[] {
  const { record } = recording;
  const given = namesOf(record, call, false);
  const isCommand = call.command !== undefined;
  if (!isCommand && given.length === 0) return [];
  const own = calls.callsOf(record, agent.id);
  const opened =
    own.findLast(({ key }) => key === keyOf(call, given)) ??
    (isCommand ? own.findLast(({ key }) => key === calls.PLAIN_COMMAND) : undefined);
  // With no start on record, a file that the snapshot lacks may have been there all along.
  const trusted = isCommand || readScanState(record).scannedAt === undefined ? [] : given;
  const reporting: OpenCall = opened ?? {
    id: uniqueToken(),
    agent: agent.id,
    parent: agent.parent,
    tool: call.tool,
    command: isCommand,
    names: trusted,
  };

  let made: Change[] = [];
  look(recording, call, opened?.names ?? given, {
    calls() {
      // What the edit wrote is on record already, so any further difference is not its doing.
      const seen = calls.readUnreported(record, agent.id).filter(({ certainty }) => certainty === 'named');
      const isSeen = ({ path, expected }: NamedPath): boolean =>
        Boolean(expected) && seen.some(({ files }) => files.some((file) => file.path === path));
      const names = failed && !isCommand ? [] : reporting.names.filter((name) => !isSeen(name));
      const ending: OpenCall = {
        ...reporting,
        names,
        ending: 'reported',
        prompt: currentPrompt(record, agent.id),
      };
      return [...openCalls(record).filter(({ id }) => id !== reporting.id), ending];
    },
    edits: editsOf(record, call),
    restores:
      /\b(?:checkout|restore)\b/.test(call.command ?? '') && !/\b(?:add|commit)\b/.test(call.command ?? ''),
    after(changes) {
      made = collect(record, agent.id, changes);
      if (opened) calls.markClosed(record, agent, opened.key);
    },
  });
  return made;
}

/**
 * At a prompt, a stop or an interrupt: records what has changed, and ends the agent's calls that never
 * reported back. Returns the changes that those made or may have made.
 */
export function endCalls(recording: Recording, agent: AgentIdentity): Change[] {
  const { record } = recording;
  const named = calls.callsOf(record, agent.id).flatMap(({ names }) => names.map(({ path }) => path));
  let made: Change[] = [];
  const occasion: Occasion = {
    calls: () =>
      openCalls(record).map((call) => (call.agent === agent.id ? { ...call, ending: 'abandoned' } : call)),
    after(changes) {
      made = collect(record, agent.id, changes);
      calls.dropCalls(record, agent.id);
    },
  };
  lookAtAll(recording, named, occasion, true);
  return made;
}

export function openCalls(record: ChangeRecord): OpenCall[] {
  return calls.openCalls(record).map((call) => ({ ...call, prompt: currentPrompt(record, call.agent) }));
}

function look(recording: Recording, call: RecordedCall, names: NamedPath[], occasion: Occasion): void {
  const paths = names.map(({ path }) => path);
  // An edit to the ignore rules changes which files are covered.
  if (call.command !== undefined || paths.some(isIgnoreFile)) lookAtAll(recording, paths, occasion);
  else lookAtPaths(recording, paths, occasion);
}

function suspectsOf({ agent, candidates = [] }: Change): string[] {
  return agent ? [agent] : candidates;
}

/** Leaves each change for the end of the call that may have made it. */
export function handOver(record: ChangeRecord, changes: Change[], except?: string): void {
  for (const change of changes) {
    for (const agent of suspectsOf(change))
      if (agent !== except && !change.undoes) calls.keepUnreported(record, agent, change);
  }
}

function collect(record: ChangeRecord, agent: string, changes: Change[]): Change[] {
  const earlier = calls.readUnreported(record, agent);
  calls.dropUnreported(record, agent);
  handOver(record, changes, agent);
  return [...earlier, ...changes.filter((change) => suspectsOf(change).includes(agent))];
}

/** Tells a call from the agent's others. A command's names are no use for that: afterwards its globs match other files. */
function keyOf({ command }: RecordedCall, names: NamedPath[]): string {
  return command === undefined
    ? `edit-${quickHash(names.map(({ path }) => path).join('\0'))}`
    : `${calls.PLAIN_COMMAND}-${quickHash(command)}`;
}

function namesOf({ checkout }: ChangeRecord, call: RecordedCall, withExpected: boolean): NamedPath[] {
  if (call.command !== undefined && call.changes.length > MOST_NAMES) return [];
  const disk = new Disk(checkout);
  const textOf = (name: string): string | undefined => {
    const stats = disk.lstat(name);
    return stats?.isFile() && stats.size <= MOST_COMPARED_BYTES
      ? disk.bytes(name, stats)?.toString()
      : undefined;
  };
  return call.changes.flatMap((change): NamedPath[] => {
    const path = within(checkout, change.path);
    if (path === undefined || !isRecordable(path) || change.action === 'mkdir') return [];
    // `git clean` and `git stash -a` remove a whole folder's untracked files, and so name none.
    if (change.action === 'remove') return change.ignoredToo ? [] : [{ path, removes: true }];
    const movedFrom = change.movedFrom && within(checkout, change.movedFrom);
    const isOnly = call.changes.every((other) => other === change || other.path !== change.path);
    const expected = withExpected && isOnly ? expectedOf(change, () => textOf(path)) : undefined;
    return [{ path, expected, movedFrom }];
  });
}

function editsOf({ checkout }: ChangeRecord, { command, changes }: RecordedCall): Occasion['edits'] {
  return new Map(
    changes.flatMap((change) =>
      command === undefined && change.action === 'edit' && change.replacements
        ? [[within(checkout, change.path) ?? '', change.replacements] as const]
        : [],
    ),
  );
}
