import type { HistoryStore } from '../../history/journal/types.js';
import { uniqueToken } from '../../workspace/files.js';
import { isRecorded, storeAgentId, storedAgentId, storedOwners } from './stored-ids.js';

/**
 * Maps the client's conversation ids to the agent's. They are separate namespaces: an agent that counts from 1
 * in every process reuses `s1` for a new conversation while the client still means the old one. So every pair
 * is stored, equal ones too, and no id is passed on unchanged while the other side uses it for something else.
 */
export class SessionIds {
  /** The name that the agent gave itself. */
  agentName?: string;
  /** Whether the agent's ids outlast its process. */
  remembers = false;
  readonly #agentIds = new Map<string, string | null>();
  /** A conversation keeps its earlier ids here, so that late output under one still reaches it. */
  readonly #clientIds = new Map<string, string>();
  /** The agent's ids that it used before it answered the request that made them. */
  readonly #early = new Set<string>();

  constructor(private readonly store: HistoryStore) {}

  knows(agentId: string): boolean {
    return this.#clientIds.has(agentId);
  }

  /** Undefined if the agent does not hold this conversation, and would take its id for another. */
  forAgent(id: string): string | undefined {
    if (this.#agentIds.has(id)) return this.#agentIds.get(id) ?? undefined;
    const kept = this.remembers ? storedAgentId(this.store, id) : undefined;
    if (kept === null || this.knows(kept ?? id)) return undefined;
    this.#pair(id, kept ?? id);
    return kept ?? id;
  }

  /**
   * The client's id for one of the agent's. With `mayBeNew`, an unknown id is a new conversation even if a journal has
   * that id.
   */
  forClient(agentId: string, mayBeNew = false): string {
    const known = this.#clientIds.get(agentId);
    if (known !== undefined) return known;
    if (mayBeNew) this.#early.add(agentId);
    const taken = this.#agentIds.has(agentId) || (mayBeNew && isRecorded(this.store, agentId));
    return this.#pair(this.#name(agentId, taken), agentId);
  }

  /** Registers a subagent. Its id continues an existing journal only if the agent remembers conversations. */
  announced(agentId: string): void {
    this.forClient(agentId, !this.remembers);
    this.#early.delete(agentId);
  }

  /** The agent has begun a conversation. Returns the client's id for it. */
  begun(agentId: string): string {
    const early = this.#early.delete(agentId) ? this.#clientIds.get(agentId) : undefined;
    const taken = this.knows(agentId) || this.#agentIds.has(agentId) || isRecorded(this.store, agentId);
    const id = early ?? this.#name(agentId, taken);
    this.restored(id, agentId);
    if (id !== agentId) this.keep(id);
    return id;
  }

  /** Maps `id` to the agent's new conversation, and unmaps whichever conversation had `agentId` before. */
  restored(id: string, agentId: string): void {
    this.#early.delete(agentId);
    const former =
      this.remembers && this.store.config.history && storedOwners(this.store, this.agentName).get(agentId);
    // Unmap even if that is `id` itself: the agent's new conversation lacks the earlier turns.
    if (former) storeAgentId(this.store, former, null);
    this.#pair(id, agentId);
  }

  /** Call once the agent holds the whole conversation, so that the next process asks it for that one. */
  keep(id: string): void {
    if (this.remembers) storeAgentId(this.store, id, this.#agentIds.get(id) ?? null);
  }

  /** Whether the agent knows this conversation under another id than the client does, as after a restore. */
  isRenamed(id: string): boolean {
    return this.#agentIds.get(id) !== id || (this.remembers && storedAgentId(this.store, id) !== undefined);
  }

  /** The client's id for each entry of the agent's list. Undefined for a copy that a restore has replaced. */
  listed(agentIds: string[]): (string | undefined)[] {
    const owners = this.remembers ? storedOwners(this.store, this.agentName) : undefined;
    return agentIds.map((agentId) => {
      const id = this.#clientIds.get(agentId) ?? owners?.get(agentId) ?? agentId;
      const held =
        this.#agentIds.has(id) || !this.remembers ? this.#agentIds.get(id) : storedAgentId(this.store, id);
      return (held ?? id) === agentId ? id : undefined;
    });
  }

  /**
   * The client's id for a new conversation. With history off nothing is ever restored, so the agent's id is used as it
   * is.
   */
  #name(agentId: string, taken: boolean): string {
    return taken && this.store.config.history ? `${agentId}-${uniqueToken()}` : agentId;
  }

  #pair(id: string, agentId: string): string {
    const former = this.#clientIds.get(agentId);
    if (former !== undefined && this.#agentIds.get(former) === agentId) this.#agentIds.set(former, null);
    this.#agentIds.set(id, agentId);
    this.#clientIds.set(agentId, id);
    return id;
  }
}
