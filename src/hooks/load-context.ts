import type { Guard } from '../agents/guard.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { asGuardError } from '../lib/errors.js';
import { commandWord } from '../lib/text.js';
import { type ActiveState, activeByPointer } from '../sessions/active.js';
import { transact } from '../sessions/commit/transaction.js';
import { recordEvents } from '../sessions/events.js';
import { pausedSessionFor } from '../sessions/paused-turns.js';
import { readPointer } from '../sessions/pointer.js';
import { problemsOf } from '../sessions/scan.js';
import { scanSessions } from '../sessions/store.js';
import { isStateReadOnly } from '../workspace/files.js';
import { type CallContext, callContextOf } from '../writes/call-context.js';

/** Reads the active session for a hook, and reports a status that was changed without the guard. It never throws. */
export async function loadCallContext(
  guard: Guard,
  { agent, kind }: HookEvent,
): Promise<{ callContext: CallContext; verdict: Verdict }> {
  const prompted = kind === 'prompt' || kind === 'typed-command';
  const contextOf = (state: ActiveState): CallContext =>
    callContextOf(guard, state, () => pausedSessionFor(guard.workspace, agent, state.active, prompted));
  try {
    const quick = activeByPointer(guard);
    if (quick) return { callContext: contextOf(quick), verdict: {} };
    if (isStateReadOnly(guard.workspace.state))
      return { callContext: contextWithoutState(guard, contextOf), verdict: {} };
    // Under the lock, since only there does a pointer that disagrees with the disk prove anything.
    const { scanned, outsideChange } = await transact(guard, 'scan', (scan) => {
      const scanned = scan();
      // Leave out `unsettled`, which was reported when it was found.
      const outsideChange = problemsOf(
        { ...scanned, unsettled: undefined },
        readPointer(guard.workspace),
      ).find(({ code }) => code === 'status-changed' || code === 'session-removed');
      return { result: { scanned, outsideChange } };
    });
    const changed = scanned.sessions.find(({ id }) => id === outsideChange?.sessions[0]);
    if (!outsideChange) return { callContext: contextOf(scanned), verdict: {} };
    if (changed)
      recordEvents(guard, changed, { type: 'status-changed', session: changed.id, reason: changed.status });
    const context = `session-guard: ${outsideChange.message}`;
    const notice = changed
      ? `${context} To carry on with it: session-guard resume ${commandWord(changed.id)}`
      : context;
    return { callContext: contextOf(scanned), verdict: { context, notice } };
  } catch (error) {
    guard.notify({ kind: 'warning', message: asGuardError(error).message });
    return { callContext: contextWithoutState(guard, contextOf), verdict: {} };
  }
}

function contextWithoutState(guard: Guard, contextOf: (state: ActiveState) => CallContext): CallContext {
  try {
    return contextOf(scanSessions(guard.workspace));
  } catch {
    return { ...callContextOf(guard, { damaged: [] }, () => undefined), damaged: true };
  }
}
