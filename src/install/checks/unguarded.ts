// Finds a conversation that a client held in the workspace without one hook reaching the guard.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { type AgentPresence, isLive } from '../../agents/identity.js';
import { readAgent, readAgents } from '../../agents/presence.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import { journalsOf } from '../../history/journal/files.js';
import { type RecentConversation, recentConversations } from '../../history/recent-conversations.js';
import type { Client } from '../../hosts/client.js';
import { readEvents } from '../../sessions/events.js';
import { allSessionFolders } from '../../sessions/store.js';
import { lstatOf } from '../../workspace/files.js';
import { hooksResumedAt } from '../../workspace/hooks-off.js';
import type { InputTracker } from '../../workspace/input-tracker.js';
import { EVENTS_FILE, GUARD_DIR } from '../../workspace/layout.js';

/** Well within the time for which `state/` keeps an agent's record, which is the proof that its hooks ran. */
const LOOK_BACK_MS = 7 * 86_400_000;

type Span = [from: number, until: number];

export class UnguardedSearch {
  readonly #agents: AgentPresence[];
  /** Before this, a conversation proves nothing: the hooks were off, or the agent's record may have expired. */
  readonly #earliest: number;
  #childRuns?: Span[];

  constructor(
    private readonly guard: Guard,
    private readonly inputTracker: InputTracker,
  ) {
    const { workspace } = guard;
    const madeAt = (folder: string): number => lstatOf(folder)?.birthtimeMs ?? 0;
    this.#agents = readAgents(workspace);
    this.#earliest = Math.max(
      guard.now().getTime() - LOOK_BACK_MS,
      hooksResumedAt(workspace),
      madeAt(path.join(workspace.root, GUARD_DIR)),
      madeAt(workspace.state),
    );
  }

  /**
   * Finds a conversation that began after `wiredAt`, and after the last one whose hooks ran. It must have a reply:
   * every client waits for a hook before it calls the model, so one that has only just begun is never reported.
   */
  find({ name, history }: Client, wiredAt: number): RecentConversation | undefined {
    if (!history) return undefined;
    const { workspace } = this.guard;
    const joined = this.#agents
      .filter(({ host }) => host === name)
      .map(({ joinedAt }) => Date.parse(joinedAt) || 0);
    const since = Math.max(wiredAt, this.#earliest, ...joined);
    // Read afresh, since the conversation may have begun during this search.
    const skips = (id: string): boolean => readAgent(workspace, `${name}-${id}`) !== undefined;
    const search = { since, skips, inputTracker: this.inputTracker };
    for (const found of recentConversations(workspace, history, search)) {
      if (!this.#ranAsChild(found) && !this.#wasImportedOrForgotten(`${name}-${found.id}`)) return found;
    }
    return undefined;
  }

  #wasImportedOrForgotten(conversation: string): boolean {
    const { workspace } = this.guard;
    return (
      journalsOf(workspace, conversation).length > 0 ||
      readForgotten(workspace).forgottenAt({ conversation }) !== undefined
    );
  }

  /** Under `exec` and `acp` we name the agent ourselves, so it can be matched to a transcript only by time. */
  #ranAsChild({ began }: RecentConversation): boolean {
    this.#childRuns ??= this.#readChildRuns();
    return this.#childRuns.some(([from, until]) => from <= began && began <= until);
  }

  #readChildRuns(): Span[] {
    const { workspace } = this.guard;
    const now = this.guard.now();
    const endOf = (agent: AgentPresence | undefined): number => {
      if (!agent) return 0;
      return isLive(agent, now) ? Infinity : Date.parse((agent.ended && agent.endedAt) || agent.lastSeen);
    };
    // A child's own hooks put their client in its record, and only a child is a subagent without a parent.
    const spans = this.#agents
      .filter(({ host, subagent, parent }) => host === 'exec' || (subagent && !parent))
      .map((agent): Span => [Date.parse(agent.joinedAt), endOf(agent)]);
    // A record holds only the last run under a name. The sessions have the earlier ones.
    for (const session of allSessionFolders(workspace)) {
      const log = lstatOf(path.join(session.path, EVENTS_FILE));
      if (!log?.isFile() || log.mtimeMs < this.#earliest) continue;
      const running = new Map<string | undefined, number>();
      for (const { type, host, agent, at } of readEvents(session).events) {
        const from = running.get(agent);
        if (type === 'joined' && host === 'exec') running.set(agent, from ?? Date.parse(at));
        if (type !== 'left' || from === undefined) continue;
        spans.push([from, Date.parse(at)]);
        running.delete(agent);
      }
      for (const [name, from] of running)
        spans.push([from, endOf(this.#agents.find(({ id }) => id === name))]);
    }
    return spans;
  }
}
