import type { AgentRecord } from '../agents/identity.js';
import { amendAgent, type DiskClock, signOfLife, updateAgent } from '../agents/presence.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { isFromFailedAttempt } from '../lib/caller.js';
import type { Store } from '../workspace/store.js';
import { recordEvents } from './events.js';
import { closeTurnSpan, pausedSessionOf } from './paused-turns.js';
import type { Session } from './session.js';

/**
 * Stores that the agent is here now, with any other `changes`, and logs that it joined if it is new to the session.
 * Returns its record as it was before.
 */
export function recordPresence(
  store: Store,
  agent: AgentIdentity,
  active: Session | undefined,
  changes?: (known: AgentRecord | undefined, diskClock: DiskClock) => Partial<AgentRecord>,
): AgentRecord | undefined {
  const session = active?.id ?? '';
  const isPresent = (known?: AgentRecord): boolean => known?.session === session && !known.ended;
  const identity = (known?: AgentRecord): AgentIdentity => {
    const { id, host, parent = known?.parent, label = known?.label, subagent } = agent;
    return { id, host, parent, label, subagent };
  };
  const before = updateAgent(store.workspace, agent.id, (known, diskClock) => ({
    ...known,
    ...identity(known),
    ...signOfLife(),
    session,
    joinedAt: known && isPresent(known) ? known.joinedAt : store.now().toISOString(),
    ended: false,
    ...changes?.(known, diskClock),
  }));
  // A hook server that died may have stored the record and not the event. No event is logged twice.
  if (active && (!isPresent(before) || isFromFailedAttempt(Date.parse(before?.joinedAt ?? '')))) {
    const { id, host, parent, label } = identity(before);
    recordEvents(store, active, { type: 'joined', agent: id, host, parent, label });
  }
  return before;
}

/** The agent has gone, and its claims with it. The session stays active. */
export function leave(store: Store, id: string, active: Session | undefined): void {
  const now = store.now();
  const known = amendAgent(store.workspace, id, ({ ended }) =>
    ended ? {} : { ended: true, endedAt: now.toISOString() },
  );
  if (!known || (known.ended && !isFromFailedAttempt(Date.parse(known.endedAt ?? '')))) return;
  closeTurnSpan(store.workspace, id, now.getTime());
  const session = active?.id === known.session ? active : pausedSessionOf(store.workspace, known);
  if (session) recordEvents(store, session, { type: 'left', agent: id });
}
