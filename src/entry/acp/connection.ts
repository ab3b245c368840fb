import type { HistoryStore } from '../../history/journal/types.js';
import type { GuardedAgent } from './guarded-agent.js';
import type { Peer } from './peer.js';

/** What the parts of the proxy share: both ends of the connection, the guard and the history. */
export interface Connection {
  client: Peer;
  agent: Peer;
  guardedAgent: GuardedAgent;
  store: HistoryStore;
  warn(message: string): void;
}
