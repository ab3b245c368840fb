// Work that was done with no session active, and that a new session has yet to take in.
import path from 'node:path';
import { ignoringErrors } from '../lib/errors.js';
import { isStateReadOnly, makeFolder, readNote, statOf } from '../workspace/files.js';
import { EVENTS_FILE } from '../workspace/layout.js';
import type { Store } from '../workspace/store.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { Step } from './commit/intent.js';
import type { NewEvent } from './event-types.js';
import { appendEvents, readEvents } from './events.js';
import type { SessionFolder } from './session.js';

/** A few hundred refusals, so that a workspace which never starts a session does not gather them for ever. */
const MAX_WAITING_BYTES = 128 * 1024;
/** Each is synced by itself, and must not make a session slow to start. */
const MAX_ADOPTED = 50;

/** A session that has yet to take in these agents' unfiled changes. */
export interface Adoption {
  session: string;
  agents: string[];
}

export function adoptionFile({ state }: Workspace): string {
  return path.join(state, 'adoptions.json');
}

export function pendingAdoptions(workspace: Workspace): Adoption[] {
  const pending = readNote<{ pending?: Adoption[] }>(adoptionFile(workspace))?.pending;
  const isValid = (entry: Adoption | null): boolean =>
    typeof entry?.session === 'string' && Array.isArray(entry.agents);
  return Array.isArray(pending) ? pending.filter(isValid) : [];
}

/** Events wait here, in a log like a session's, until the next session starts. */
const waitingFolder = ({ state }: Workspace): string => path.join(state, 'unfiled');
const waitingFile = (workspace: Workspace): string => path.join(waitingFolder(workspace), EVENTS_FILE);

export function logUnfiled({ workspace, now }: Store, event: NewEvent): void {
  if (isStateReadOnly(workspace.state) || (statOf(waitingFile(workspace))?.size ?? 0) > MAX_WAITING_BYTES)
    return;
  makeFolder(stateFile(workspace, 'unfiled'));
  appendEvents(waitingFolder(workspace), [{ at: now().toISOString(), ...event }]);
}

/** Steps that move the waiting events into the log of a session that is starting. Call it under the lock. */
export function unfiledEventSteps(workspace: Workspace, session: SessionFolder): Step[] {
  const events = ignoringErrors(() => readEvents({ path: waitingFolder(workspace) }).events) ?? [];
  if (events.length === 0) return [];
  return [
    ...events.slice(-MAX_ADOPTED).map((event): Step => ({ do: 'event', path: session.path, event })),
    { do: 'put', path: waitingFile(workspace), text: '' },
  ];
}
