import { allowFastPath, markSeen, readAgent, writeAgent } from '../agents/presence.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import type { Store } from '../workspace/store.js';
import { recordEvents } from './events.js';
import { pausedSessionOf } from './paused-turns.js';
import type { Session } from './session.js';
import { closeTurnSpan } from './turn-spans.js';

/** Updates when the agent was last seen, and records that it joined if it is new to the session. */
export function recordPresence(
  store: Store,
  agent: AgentIdentity,
  active: Session | undefined,
  justBriefedOn?: string,
): void {
  const { workspace } = store;
  markSeen(workspace, agent.id);
  const known = readAgent(workspace, agent.id);
  const session = active?.id ?? '';
  const present = known?.session === session && !known.ended;
  const briefedOn = justBriefedOn ?? known?.briefedOn;
  if (present && known.briefedOn === briefedOn && known.host === agent.host) return;

  const { id, host, parent = known?.parent, label = known?.label, subagent } = agent;
  const joinedAt = present ? known.joinedAt : store.now().toISOString();
  const endedAt = known?.endedAt;
  writeAgent(workspace, {
    id,
    host,
    parent,
    label,
    subagent,
    session,
    briefedOn,
    joinedAt,
    endedAt,
    ended: false,
    turn: known?.turn,
    failure: known?.failure,
  });
  if (active && !present) recordEvents(store, active, { type: 'joined', agent: id, host, parent, label });
}

/** The agent has gone, and its claims with it. The session stays active. */
export function leave(store: Store, id: string, active: Session | undefined): void {
  const known = readAgent(store.workspace, id);
  if (!known || known.ended) return;
  const { lastSeen: _, ...record } = known;
  writeAgent(store.workspace, { ...record, ended: true, endedAt: store.now().toISOString() });
  // Should it come back, the shim must not skip the call that rejoins it.
  allowFastPath(store.workspace, id, new Date(0));
  closeTurnSpan(store.workspace, id, () => store.now().getTime());
  const session = active?.id === known.session ? active : pausedSessionOf(store.workspace, known);
  if (session) recordEvents(store, session, { type: 'left', agent: id });
}
