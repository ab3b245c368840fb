import type { HistoryStore } from '../../history/journal/types.js';
import type { ToolCall, Verdict } from '../../hosts/hook-event.js';
import type { Peer } from './peer.js';

/** The guard, as far as the proxy needs it. None of these throws: if the guard fails, the call passes. */
export interface Steward {
  judge(call: ToolCall, cwd: string | undefined): Promise<Verdict>;
  /** Takes back a redirect that the client could not have followed. */
  waive(file: string, cwd: string | undefined): void;
  /** Hears what the client really did. Returns what the agent should be told of it. */
  report(call: ToolCall, cwd: string | undefined, failed: boolean): Promise<string | undefined>;
  /** Hears what the person has asked, for the record of changes. */
  prompted(text: string): void;
  /** A turn begins. Returns a briefing if another session has become active since the agent last heard. */
  attend(): Promise<string | undefined>;
  /** No turn is under way any more. */
  rest(): void;
  /** The variables of the session that is active now. */
  variables(): Record<string, string>;
}

export interface Parties {
  client: Peer;
  agent: Peer;
  guardedAgent: Steward;
  store: HistoryStore;
  warn(message: string): void;
}
