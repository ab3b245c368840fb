import path from 'node:path';
import { maskSecrets } from '../lib/secrets.js';
import { type Store, warnOnError } from '../workspace/store.js';
import type { Workspace } from '../workspace/workspace.js';
import type { NewEvent } from './event-types.js';
import { recordEvents } from './events.js';
import type { Session } from './session.js';
import { logUnfiled } from './unfiled.js';

const MOST_CHARACTERS = 1000;

/** Adds a refused write or command to the session's event log or, with none active, to that of the next. */
export function logRefusal(
  store: Store,
  session: Session | undefined,
  refusal: { agent: string; path?: string; reason: string; message: string },
): void {
  const event: NewEvent = {
    type: 'refused',
    ...refusal,
    message: messageForRecord(store.workspace, refusal.message),
  };
  if (session) recordEvents(store, session, event);
  else warnOnError(store, () => logUnfiled(store, event));
}

/**
 * A refusal's words as the event log keeps them: masked, and with paths relative to the workspace. The lines that it
 * quotes from a file are left out, since the log holds no file contents.
 */
export function messageForRecord({ root }: Workspace, message: string): string {
  const own = message.replace(/(?:\n> .*)+/g, '\n(quoted lines left out)');
  // In a workspace at the top of a disk, the root is every separator.
  const text = maskSecrets(path.dirname(root) === root ? own : own.replaceAll(root + path.sep, ''));
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}
