import type { AgentIdentity } from '../core/agents.js';
import type { Session } from '../core/session.js';
import { recordEvents } from '../store/events.js';
import { mark, readAgent, writeAgent } from '../store/presence.js';
import type { Store } from '../store/transaction.js';

/** Notes a sign of life. Returns true if the agent is new to this session, and so has not been briefed on it. */
export function attend(store: Store, agent: AgentIdentity, active: Session | undefined): boolean {
  const { workspace } = store;
  mark(workspace, 'seen', agent.id);
  const known = readAgent(workspace, agent.id);
  const session = active?.id ?? '';
  if (known?.session === session && !known.ended) return false;

  const { id, host, parent = known?.parent, label = known?.label, subagent } = agent;
  const joinedAt = store.now().toISOString();
  writeAgent(workspace, {
    id,
    host,
    parent,
    label,
    subagent,
    session,
    joinedAt,
    endedAt: known?.endedAt,
    ended: false,
  });
  if (active) recordEvents(store, active, { type: 'joined', agent: id, host, parent, label });
  return known?.session !== session;
}

/** The agent has gone, and its claims with it. The session stays active. */
export function leave(store: Store, id: string, active: Session | undefined): void {
  const known = readAgent(store.workspace, id);
  if (!known || known.ended) return;
  const { lastSeen: _, ...record } = known;
  writeAgent(store.workspace, { ...record, ended: true, endedAt: store.now().toISOString() });
  if (active?.id === known.session) recordEvents(store, active, { type: 'left', agent: id });
}
