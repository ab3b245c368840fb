// A client's transcript holds every turn, also those that the history must not take from it: turns said while
// `history` was off, and turns that the ACP proxy has recorded. `history import` is deliberate, and ignores this.
import path from 'node:path';
import { isRunning, processStamp } from '../workspace/files/process-stamp.js';
import { readNote, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import type { Store } from '../workspace/store.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import { journalsOf } from './journal/files.js';
import type { ConversationInfo } from './journal/types.js';

const FOLDER = 'history/excluded';
/** An agent may date the last lines of a turn a little after it has told the editor that the turn is over. */
const LATE_LINES_MS = 2000;

/** The ACP proxy sets this for its agent while it records. */
export const PROXY_RECORDS_VARIABLE = 'SESSION_GUARD_PROXY_RECORDS';

/** The id of the journal in which the ACP proxy records a conversation is this, followed by the conversation's id. */
export const PROXY_JOURNAL_PREFIX = 'acp-';

/** Stored by a hook, under the conversation's id. */
interface Exclusion {
  until: string;
  /** Whether it also covers the conversation's subagents. */
  subagents: boolean;
}

/** Stored by the ACP proxy, under the agent's own id for the conversation. Times are in milliseconds. */
interface ProxiedTurns {
  ended: [from: number, to: number][];
  /** The turn that is under way, with the stamp of the proxy's process and the conversation that it writes to. */
  open?: { from: number; proxy: string; journal: string };
}

function readExclusion<T>({ state }: Workspace, key: string): T | undefined {
  return readNote<T>(path.join(state, FOLDER, quickHash(key)));
}

function writeExclusion(workspace: Workspace, key: string, value: Exclusion | ProxiedTurns): void {
  writeNote(stateFile(workspace, FOLDER, quickHash(key)), value);
}

export function excludeTurnsSoFar(store: Store, conversation: string, subagents: boolean): void {
  writeExclusion(store.workspace, conversation, { until: store.now().toISOString(), subagents });
}

/** Call before the agent gets a prompt that is recorded in `journal`. Returns what to call when the turn is over. */
export function excludeProxiedTurn({ workspace, now }: Store, agentId: string, journal: string): () => void {
  const key = PROXY_JOURNAL_PREFIX + agentId;
  const ended = proxiedSpans(workspace, agentId).filter(([, to]) => to < Infinity);
  const from = now().getTime();
  writeExclusion(workspace, key, { ended, open: { from, proxy: processStamp(), journal } });
  return () => writeExclusion(workspace, key, { ended: [...ended, [from, now().getTime()]] });
}

function proxiedSpans(workspace: Workspace, agentId: string): ProxiedTurns['ended'] {
  const { ended = [], open } = readExclusion<ProxiedTurns>(workspace, PROXY_JOURNAL_PREFIX + agentId) ?? {};
  if (!open) return ended;
  if (isRunning(open.proxy)) return [...ended, [open.from, Infinity]];
  // A proxy that was killed in mid-turn recorded until its last write.
  const written = journalsOf(workspace, open.journal).map(({ modifiedMs }) => modifiedMs);
  return [...ended, [open.from, Math.max(open.from, ...written)]];
}

function agentIdOf({ conversation, source }: ConversationInfo): string {
  return conversation.slice(source.length + 1);
}

/** A client that the proxy's agent starts inherits the proxy's variable, so a hook must check this as well. */
export function hasProxiedTurns(workspace: Workspace, info: ConversationInfo): boolean {
  return proxiedSpans(workspace, agentIdOf(info)).length > 0;
}

/** Tells whether what the conversation's transcript dates `at` is to be left out. */
export function exclusionTest(workspace: Workspace, info: ConversationInfo): (at: string) => boolean {
  const read = (id: string): Exclusion | undefined => readExclusion(workspace, id);
  const inherited = info.parent ? read(info.parent) : undefined;
  const exclusions = [
    read(info.conversation),
    // Under `exec`, a hook that reads no transcript may know the conversation only by its agent's name.
    read(`${info.source}-${info.agent}`),
    inherited?.subagents ? inherited : undefined,
  ];
  const spans = proxiedSpans(workspace, agentIdOf(info));
  return (at) =>
    exclusions.some((exclusion) => exclusion && at <= exclusion.until) ||
    spans.some(([from, to]) => from <= Date.parse(at) && Date.parse(at) <= to + LATE_LINES_MS);
}
