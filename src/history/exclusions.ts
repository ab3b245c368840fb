// A client's transcript holds every turn, also those that the history must not take: turns said while `history`
// was off, and turns that the ACP proxy has recorded. A hook that sees either stores the time for the conversation,
// and transcripts are then read only from that time on. `history import` is deliberate, and ignores this.
import path from 'node:path';
import { readNote, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import type { Store } from '../workspace/store.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import { journalsOf } from './journal/files.js';
import type { ConversationInfo } from './journal/types.js';

const FOLDER = 'history/excluded';

/** The ACP proxy sets this for its agent while it records. */
export const PROXY_RECORDS_VARIABLE = 'SESSION_GUARD_PROXY_RECORDS';

/** The id of the journal in which the ACP proxy records a conversation is this, followed by the conversation's id. */
export const PROXY_JOURNAL_PREFIX = 'acp-';

interface Exclusion {
  until: string;
  /** Whether it also covers the conversation's subagents. */
  subagents: boolean;
}

export function excludeTurnsSoFar(store: Store, conversation: string, subagents: boolean): void {
  const exclusion: Exclusion = { until: store.now().toISOString(), subagents };
  writeNote(stateFile(store.workspace, FOLDER, quickHash(conversation)), exclusion);
}

/** The time up to which the conversation's turns are excluded, or an empty string if none are. */
export function excludedUntil({ state }: Workspace, info: ConversationInfo): string {
  const read = (id: string): Exclusion | undefined => readNote(path.join(state, FOLDER, quickHash(id)));
  const inherited = info.parent ? read(info.parent) : undefined;
  const exclusions = [
    read(info.conversation),
    // Under `exec`, a hook that reads no transcript may know the conversation only by its agent's name.
    read(`${info.source}-${info.agent}`),
    inherited?.subagents ? inherited : undefined,
  ];
  return (
    exclusions
      .map((exclusion) => exclusion?.until ?? '')
      .sort()
      .at(-1) ?? ''
  );
}

/** A client that the proxy's agent starts inherits the variable, so the proxy's journal must exist as well. */
export function hasProxyJournal(workspace: Workspace, { conversation, source }: ConversationInfo): boolean {
  return journalsOf(workspace, PROXY_JOURNAL_PREFIX + conversation.slice(source.length + 1)).length > 0;
}
