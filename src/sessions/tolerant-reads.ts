import path from 'node:path';
import { messageOf } from '../lib/errors.js';
import { lstatOf, readText } from '../workspace/files.js';
import { type Store, warnOnError } from '../workspace/store.js';
import type { SessionEvent } from './event-types.js';
import { type EventLog, eachEvent } from './events.js';
import type { SessionFolder } from './session.js';

// These read a session in order to describe it. One file that cannot be read costs a warning, not the rest.

const MAX_DOCUMENT_BYTES = 1024 * 1024;

const unreadable = ({ id }: SessionFolder): string => `Part of ${id} could not be read: `;

/** Like `readEvents`, but a log that cannot be read costs only a warning. */
export function tryReadEvents(store: Store, session: SessionFolder): EventLog {
  let damagedLines = 0;
  const events = [...eachReadableEvent(store, session, () => damagedLines++)];
  return { events, damagedLines };
}

/** Like `tryReadEvents`, one event at a time. */
export function* eachReadableEvent(
  store: Store,
  session: SessionFolder,
  onDamagedLine: () => void = () => {},
): Generator<SessionEvent> {
  try {
    yield* eachEvent(session, onDamagedLine);
  } catch (error) {
    store.notify({ kind: 'warning', message: unreadable(session) + messageOf(error) });
  }
}

/** A text file of the session. Links are not followed: one that came with a clone could name any file. */
export function readDocument(store: Store, session: SessionFolder, name: string): string | undefined {
  const file = path.join(session.path, name);
  return orWarn(store, session, () =>
    lstatOf(file)?.isFile() ? readText(file, MAX_DOCUMENT_BYTES) : undefined,
  );
}

export function orWarn<T>(store: Store, session: SessionFolder, read: () => T): T | undefined {
  return warnOnError(store, read, unreadable(session));
}
