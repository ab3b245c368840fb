import { readAgent } from '../agents/presence.js';
import type { HookEvent } from '../hosts/hook-event.js';
import { variablesFor } from '../sessions/variables.js';
import type { HookContext, Observer } from './observer.js';

/** With no session the values are empty, not left out, because the host's own environment may hold stale ones. */
const NO_SESSION = { ACTIVE_SESSION_ID: '', SESSION_ARTIFACTS_DIR: '' };

/** For a host that sets its shell's variables itself. It must run before the agent's presence is updated. */
export const shellVariables: Observer = {
  otherwise(callContext, event) {
    const { guard, active } = callContext;
    if (!needsVariables(callContext, event)) return undefined;
    return { env: active ? variablesFor(guard.workspace, active) : NO_SESSION };
  },
};

function needsVariables({ guard, agent, active }: HookContext, { kind, keepsVariables }: HookEvent): boolean {
  if (!keepsVariables) return kind === 'shell-env';
  if (kind === 'agent-start' || kind === 'prompt') return true;
  return readAgent(guard.workspace, agent.id)?.session !== (active?.id ?? '');
}
