// The agent's id for each conversation where it differs from the client's, for agents that remember conversations
// between processes. A failure to read or write is reported, and never stops the relay.
import path from 'node:path';
import { PROXY_JOURNAL_PREFIX } from '../../history/exclusions.js';
import { journalsOf, listJournals } from '../../history/journal/files.js';
import { ignoringErrors } from '../../lib/errors.js';
import { asString } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { readNote, writeNote } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import { type Store, warnOnError } from '../../workspace/store.js';
import { stateFile } from '../../workspace/workspace.js';

const FOLDER = 'acp';
const FORMAT = 1;

export function journalId(id: string): string {
  return PROXY_JOURNAL_PREFIX + id;
}

/** Undefined if the agent uses the client's id. Null if it has given that conversation's id to another. */
export function storedAgentId(store: Store, id: string): string | null | undefined {
  return warnOnError(store, () => {
    const file = path.join(store.workspace.state, FOLDER, fileKey(id));
    const note = readNote(file);
    refuseNewerFormat(file, note?.format, FORMAT);
    return note?.agentId === null ? null : asString(note?.agentId);
  });
}

export function storeAgentId(store: Store, id: string, agentId: string | null): void {
  warnOnError(store, () =>
    writeNote(stateFile(store.workspace, FOLDER, fileKey(id)), { format: FORMAT, agentId }),
  );
}

/** The client's id for each of the agent's, among the conversations recorded with the agent of this name. */
export function storedOwners(store: Store, agentName = 'acp'): Map<string, string> {
  const owners = new Map<string, string>();
  const journals = warnOnError(store, () => listJournals(store.workspace)) ?? [];
  for (const { conversation, source, agent = source } of journals) {
    if (source !== 'acp' || agent !== agentName) continue;
    const id = conversation.slice(PROXY_JOURNAL_PREFIX.length);
    const agentId = storedAgentId(store, id);
    if (agentId) owners.set(agentId, id);
    else if (agentId === undefined && !owners.has(id)) owners.set(id, id);
  }
  return owners;
}

/** True also if the check fails, since two conversations must never share a journal. */
export function isRecorded({ workspace }: Store, id: string): boolean {
  return ignoringErrors(() => journalsOf(workspace, journalId(id)).length > 0) ?? true;
}
