// Follows a turn that is finishing in a paused session. `callContext.active` is that session already.

import { readAgent } from '../agents/presence.js';
import { pausedAt } from '../sessions/session.js';
import { closeTurnSpan, openTurnSpan } from '../sessions/turn-spans.js';
import type { CallContext } from '../writes/call-context.js';
import type { Observer } from './observer.js';
import { hasSharedOverride } from './shared-variables.js';

/** Comes first, while the agent's record still has the time at which it was last seen. */
export const pausedTurnStart: Observer = {
  otherwise({ guard, agent, active }, { kind }) {
    const { workspace } = guard;
    const now = guard.now();
    const from = active?.status === 'paused' ? Date.parse(pausedAt(active) ?? now.toISOString()) : undefined;
    if (active && from !== undefined) return void openTurnSpan(workspace, agent.id, active.id, from);
    // A prompt is older than its hook, so a turn that reported no end is taken to have ended at its last call.
    const prompted = kind === 'prompt' || kind === 'typed-command';
    closeTurnSpan(workspace, agent.id, () => {
      const lastSeen = prompted ? readAgent(workspace, agent.id)?.lastSeen : undefined;
      return lastSeen ? Date.parse(lastSeen) : now.getTime();
    });
    return undefined;
  },
};

/** Comes after the turn's last reply has been recorded. */
export const pausedTurnEnd: Observer = { 'turn-end': endSpan, 'agent-end': endSpan };

function endSpan({ guard, agent }: CallContext): undefined {
  closeTurnSpan(guard.workspace, agent.id, () => guard.now().getTime());
}

/** The shim watches only the active session and cannot set the variables, so it must skip none of these calls. */
export function isAffectedByPause(callContext: CallContext): boolean {
  return callContext.active?.status === 'paused' || hasSharedOverride(callContext);
}
