import type { Guard } from '../agents/guard.js';
import type { AgentRecord } from '../agents/identity.js';
import { readAgent } from '../agents/presence.js';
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

/** One hook event, with all that it is judged against. */
export interface Call<Kind extends HookEvent['kind'] = HookEvent['kind']> extends CallContext {
  event: HookEvent & { kind: Kind };
  /** The agent's record as the event found it. */
  known?: AgentRecord;
}

interface Sessions {
  state: ActiveState;
  /** The sessions could not be listed at all. */
  unreadable?: true;
  /** For a status that was changed without the guard. */
  report?: Verdict;
}

/** Reads the active session and the agent's record. A session that cannot be read costs only a warning. */
export async function resolveCall(guard: Guard, event: HookEvent): Promise<{ call: Call; report?: Verdict }> {
  const { workspace } = guard;
  const { state, unreadable, report } = await loadSessions(guard);
  const context = callContextOf(guard, state, () =>
    pausedSessionFor(workspace, event.agent, state.active, beginsTurn(event)),
  );
  const known = readAgent(workspace, context.agent.id);
  return { call: { ...context, damaged: unreadable ?? context.damaged, event, known }, report };
}

export function beginsTurn({ kind }: HookEvent): boolean {
  return kind === 'prompt' || kind === 'typed-command';
}

async function loadSessions(guard: Guard): Promise<Sessions> {
  try {
    const state = activeByPointer(guard);
    if (state) return { state };
    if (!isStateReadOnly(guard.workspace.state)) return await scanUnderLock(guard);
  } catch (error) {
    guard.notify({ kind: 'warning', message: asGuardError(error).message });
  }
  try {
    return { state: scanSessions(guard.workspace) };
  } catch {
    return { state: { damaged: [] }, unreadable: true };
  }
}

/**
 * Scans the sessions under the lock. Only then does a stale pointer prove that a session was changed without the guard.
 */
async function scanUnderLock(guard: Guard): Promise<Sessions> {
  const { state, problem } = await transact(guard, 'scan', (scan) => {
    const state = scan();
    // Leave out `unsettled`, which was reported when it was found.
    const problem = problemsOf({ ...state, unsettled: undefined }, readPointer(guard.workspace)).find(
      ({ code }) => code === 'status-changed' || code === 'session-removed',
    );
    return { result: { state, problem } };
  });
  if (!problem) return { state };
  const context = `session-guard: ${problem.message}`;
  const changed = state.sessions.find(({ id }) => id === problem.sessions[0]);
  if (!changed) return { state, report: { context, notice: context } };
  recordEvents(guard, changed, { type: 'status-changed', session: changed.id, reason: changed.status });
  const notice = `${context} To carry on with it: session-guard resume ${commandWord(changed.id)}`;
  return { state, report: { context, notice } };
}

/** One verdict from several. Texts add up; the rest is set by at most one of them. */
export function combine(...verdicts: (Verdict | undefined)[]): Verdict {
  const combined: Verdict = Object.assign({}, ...verdicts);
  for (const key of ['context', 'notice'] as const) {
    if (!(key in combined)) continue;
    const texts = new Set(verdicts.map((verdict) => verdict?.[key]).filter(Boolean));
    // An empty text is left out, so that a pass stays silent.
    if (texts.size === 0) delete combined[key];
    else combined[key] = [...texts].join('\n');
  }
  return combined;
}
