import type { Guard } from '../agents/guard.js';
import { lastSignOfLife } from '../agents/presence.js';
import { commandWord } from '../lib/text.js';
import { formatDuration } from '../lib/time.js';
import { peekActive } from '../sessions/active.js';
import { isSameActivePeriod, type Session } from '../sessions/session.js';
import { lastChange, lastLogOrMetadataWrite, scanSessions } from '../sessions/store.js';
import { type Ended, endSession } from './ending.js';

function isSessionIdle(guard: Guard, session: Session): boolean {
  const idleSince = (time: number): boolean => guard.now().getTime() - time > guard.config.idleTimeout;
  // Cheapest check first: a session in use has a recent event, so its files are never walked.
  return (
    idleSince(lastLogOrMetadataWrite(session)) &&
    idleSince(lastSignOfLife(guard.workspace)) &&
    idleSince(lastChange(session))
  );
}

/** Closes the active session if nothing has happened in it for `idleTimeout`, and announces that. */
export async function closeIfIdle(guard: Guard): Promise<Ended | undefined> {
  const { active } = peekActive(guard);
  if (!active || !isSessionIdle(guard, active)) return undefined;
  // With several active, which one should go is for a person to say.
  if (scanSessions(guard.workspace).rivals.length > 0) return undefined;

  const closed = await endSession(guard, active, {
    operation: 'idle-closure',
    reason: 'idle',
    plan(scan, endingSteps) {
      const isUnchanged = isSameActivePeriod(scan.active, active) && scan.rivals.length === 0;
      return isUnchanged && isSessionIdle(guard, active) ? { steps: endingSteps(), active: null } : undefined;
    },
  });
  if (!closed) return undefined;
  const message = `Closed ${active.id}: it was idle for over ${formatDuration(guard.config.idleTimeout)}. To carry on with it: session-guard resume ${commandWord(active.id)}`;
  guard.notify({ kind: 'idle-closed', message });
  return closed;
}
