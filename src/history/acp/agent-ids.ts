import path from 'node:path';
import { messageOf, newerFormatError } from '../../core/errors.js';
import { asString } from '../../core/json.js';
import { readNote, writeNote } from '../../store/files.js';
import { fileKey } from '../../store/paths.js';
import type { Store } from '../../store/transaction.js';
import { stateFile } from '../../store/workspace.js';

/*
 * After a restore, an agent with a memory goes on under a new id. The next process must be asked for that
 * one: the old id, should it load again, lacks every turn since.
 */
const FOLDER = 'acp';
const FORMAT = 1;

export function keptAgentId(store: Store, id: string): string | undefined {
  return sparing(store, () => {
    const file = path.join(store.workspace.state, FOLDER, fileKey(id));
    const note = readNote(file);
    if (Number(note?.format) > FORMAT) throw newerFormatError(file, note?.format, FORMAT);
    return asString(note?.agentId);
  });
}

export function keepAgentId(store: Store, id: string, agentId: string): void {
  sparing(store, () =>
    writeNote(stateFile(store.workspace, FOLDER, fileKey(id)), { format: FORMAT, agentId }),
  );
}

function sparing<T>(store: Store, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    store.notify({ kind: 'warning', message: messageOf(error) });
    return undefined;
  }
}
