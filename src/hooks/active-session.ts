import type { Guard } from '../agents/guard.js';
import type { Verdict } from '../hosts/hook-event.js';
import { asGuardError } from '../lib/errors.js';
import { byPointer } from '../sessions/active.js';
import { transact } from '../sessions/commit/transaction.js';
import { recordEvents } from '../sessions/events.js';
import { readPointer } from '../sessions/pointer.js';
import { problemsOf } from '../sessions/roster.js';
import { readRoster } from '../sessions/store.js';
import { isDropped } from '../workspace/files.js';
import { type CallContext, callContextOf } from '../writes/call-context.js';

/** Who is in charge, for a hook: it never throws, and it reports a status that was flipped behind its back. */
export async function loadCallContext(guard: Guard): Promise<{ callContext: CallContext; verdict: Verdict }> {
  try {
    const quick = byPointer(guard);
    if (quick) return { callContext: callContextOf(guard, quick), verdict: {} };
    if (isDropped(guard.workspace.state)) return { callContext: contextWithoutState(guard), verdict: {} };
    // Under the lock, since only there does a pointer that disagrees with the disk prove anything.
    const { roster, flip } = await transact(guard, 'scan', (scan) => {
      const roster = scan();
      // Only what the pointer shows is news. An older change was reported when it was found.
      const flip = problemsOf({ ...roster, unsettled: undefined }, readPointer(guard.workspace)).find(
        ({ code }) => code === 'status-changed' || code === 'session-removed',
      );
      return { result: { roster, flip } };
    });
    const flipped = roster.sessions.find(({ id }) => id === flip?.sessions[0]);
    if (!flip) return { callContext: callContextOf(guard, roster), verdict: {} };
    if (flipped)
      recordEvents(guard, flipped, { type: 'status-changed', session: flipped.id, reason: flipped.status });
    const context = `session-guard: ${flip.message}`;
    const notice = flipped ? `${context} To carry on with it: session-guard resume ${flipped.id}` : context;
    return { callContext: callContextOf(guard, roster), verdict: { context, notice } };
  } catch (error) {
    guard.notify({ kind: 'warning', message: asGuardError(error).message });
    return { callContext: contextWithoutState(guard), verdict: {} };
  }
}

function contextWithoutState(guard: Guard): CallContext {
  try {
    return callContextOf(guard, readRoster(guard.workspace));
  } catch {
    return { ...callContextOf(guard, { damaged: [] }), damaged: true };
  }
}
