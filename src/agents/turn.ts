import type { Workspace } from '../workspace/workspace.js';
import type { AgentPresence } from './identity.js';
import { allowFastPath, readAgent, readRecentAgents, writeAgent } from './presence.js';

/** Notes that an agent's turn is over, or with `undefined`, that it is at work. */
export function noteTurn(workspace: Workspace, id: string, turn: AgentPresence['turn']): void {
  const known = readAgent(workspace, id);
  if (!known || known.turn === turn) return;
  const { lastSeen: _, ...record } = known;
  writeAgent(workspace, { ...record, turn });
  // Work can go on with no prompt, as when a background task reports. The shim must not skip that call.
  if (turn) allowFastPath(workspace, id, new Date(0));
}

/** An interrupt can stop an agent's subagents too, and the client then says nothing of them. */
export function noteInterrupt(workspace: Workspace, id: string, now: Date): void {
  const subagents = readRecentAgents(workspace, now).filter(
    ({ parent, host, ended }) => parent === id && host !== 'exec' && !ended,
  );
  for (const agent of [{ id }, ...subagents]) noteTurn(workspace, agent.id, 'interrupted');
}

/** The turn ended in an error, which also ends the agent's claims. */
export function noteFailure(workspace: Workspace, id: string, reason: string, now: Date): void {
  const known = readAgent(workspace, id);
  if (!known) return;
  const { lastSeen: _, ...record } = known;
  writeAgent(workspace, { ...record, turn: 'failed', failure: { at: now.toISOString(), reason } });
}

/** No event says that a wait is over, so the note holds until the agent's next sign of life. */
export function noteAwaiting(workspace: Workspace, id: string, what: 'answer' | 'prompt'): void {
  const known = readAgent(workspace, id);
  if (!known) return;
  const { lastSeen: since, ...record } = known;
  writeAgent(workspace, { ...record, awaiting: { what, since } });
}
