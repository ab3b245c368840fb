import path from 'node:path';
import { PROXY_JOURNAL_PREFIX } from '../../history/exclusions.js';
import { journalsOf, listJournals } from '../../history/journal/files.js';
import { asString } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { readNote, writeNote } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { Store } from '../../workspace/store.js';
import { warnOnError } from '../../workspace/store.js';
import { stateFile } from '../../workspace/workspace.js';

const FOLDER = 'acp';
const FORMAT = 1;

export function journalId(id: string): string {
  return PROXY_JOURNAL_PREFIX + id;
}

/**
 * Stores the agent's id for each conversation where it differs from the client's, for agents that remember
 * conversations between processes. A failure to read or write is reported, and never stops the relay.
 */
export class StoredIds {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Undefined if the agent uses the client's id. Null if it has given that conversation's id to another. */
  agentIdOf(id: string): string | null | undefined {
    return warnOnError(this.#store, () => {
      const file = path.join(this.#store.workspace.state, FOLDER, fileKey(id));
      const note = readNote(file);
      refuseNewerFormat(file, note?.format, FORMAT);
      return note?.agentId === null ? null : asString(note?.agentId);
    });
  }

  keep(id: string, agentId: string | null): void {
    warnOnError(this.#store, () =>
      writeNote(stateFile(this.#store.workspace, FOLDER, fileKey(id)), { format: FORMAT, agentId }),
    );
  }

  /** The client's id for each of the agent's, among the conversations recorded with the agent of this name. */
  owners(agentName: string | undefined): Map<string, string> {
    const owners = new Map<string, string>();
    for (const { conversation, source, agent } of warnOnError(this.#store, () =>
      listJournals(this.#store.workspace),
    ) ?? []) {
      if (source !== 'acp' || (agent ?? source) !== (agentName ?? source)) continue;
      const id = conversation.slice(PROXY_JOURNAL_PREFIX.length);
      const agentId = this.agentIdOf(id);
      if (agentId) owners.set(agentId, id);
      else if (agentId === undefined && !owners.has(id)) owners.set(id, id);
    }
    return owners;
  }

  /** True also if the check fails, since two conversations must never share a journal. */
  isRecorded(id: string): boolean {
    try {
      return journalsOf(this.#store.workspace, journalId(id)).length > 0;
    } catch {
      return true;
    }
  }
}
