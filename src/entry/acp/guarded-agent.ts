import type { Guard } from '../../agents/guard.js';
import { markSeen, setTurn } from '../../agents/presence.js';
import { type ProgramRecorder, programRecorder } from '../../changes/program.js';
import { handleEvent } from '../../hooks/handle.js';
import type { AgentIdentity, HookEvent, ToolCall, Verdict } from '../../hosts/hook-event.js';
import { asGuardError } from '../../lib/errors.js';
import { peekActive } from '../../sessions/active.js';
import { leave, recordPresence } from '../../sessions/attendance.js';
import { closeTurnSpan, pausedSessionFor } from '../../sessions/paused-turns.js';
import { variablesFor } from '../../sessions/variables.js';
import { enrol } from '../../spawn/environment.js';
import { areHooksOff } from '../../workspace/hooks-off.js';
import { warnOnError } from '../../workspace/store.js';
import type { Workspace } from '../../workspace/workspace.js';
import { forgetRedirect } from '../../writes/redirects.js';
import { locate } from '../../writes/write-facts.js';

/**
 * The guard's side of the ACP proxy. It treats the agent as a child agent, like one under `exec`.
 * If the guard itself fails, that is a warning and the agent's call goes through.
 */
export class GuardedAgent {
  readonly #agent: AgentIdentity;
  readonly #changes: ProgramRecorder;
  /** The session that the agent believes to be active. */
  #briefedSession?: string;

  constructor(
    private readonly guard: Guard,
    name: string,
  ) {
    const parent = (guard.actor.kind === 'agent' && guard.actor.agent.id) || undefined;
    this.#agent = { id: name, host: 'exec', parent, subagent: true };
    this.#changes = programRecorder(guard, this.#agent, () => peekActive(guard).active?.id);
  }

  /** Only a bad name throws: an editor may start its agent while no session is active. */
  async enrol(): Promise<void> {
    try {
      this.#briefedSession = (await enrol(this.guard, this.#agent.id)).session.id;
    } catch (thrown) {
      const error = asGuardError(thrown);
      if (error.code === 'usage') throw error;
      const unfiled = this.guard.config.history ? ' Until one is, turns are kept unfiled.' : '';
      this.#warn(error.code === 'no-active-session' ? error.message + unfiled : error.message);
    }
  }

  judge(call: ToolCall, cwd = this.guard.cwd): Promise<Verdict> {
    return this.#handle({ kind: 'before-tool', call, cwd, agent: this.#agent, contextOnlyAfter: true });
  }

  /** Drops a redirect to a path that the client would refuse. */
  dropRedirect(file: string, cwd = this.guard.cwd): void {
    this.#attempt((workspace, id) => forgetRedirect(workspace, id, locate(workspace, file, cwd).file));
  }

  /** Records a call that the client has carried out. Returns what to tell the agent about it. */
  async report(call: ToolCall, cwd = this.guard.cwd, failed: boolean): Promise<string | undefined> {
    const event = {
      kind: 'after-tool',
      call,
      failed,
      cwd,
      agent: this.#agent,
      contextOnlyAfter: true,
    } as const;
    return (await this.#handle(event)).context;
  }

  /** Gives the prompt to the record of changes. */
  prompted(text: string): void {
    this.#changes.prompted(text);
  }

  /** Call when a turn begins. Returns a briefing if the active session has changed since the last one. */
  async attend(): Promise<string | undefined> {
    this.#endPausedTurn();
    const active = warnOnError(this.guard, () => peekActive(this.guard).active);
    warnOnError(this.guard, () => recordPresence(this.guard, this.#agent, active));
    this.#attempt((workspace, id) => setTurn(workspace, id, undefined));
    if (active?.id === this.#briefedSession) return undefined;
    this.#briefedSession = active?.id;
    return (await this.#handle({ kind: 'prompt', cwd: this.guard.cwd, agent: this.#agent })).context;
  }

  /** No turn is under way any more. */
  rest(): void {
    this.#endPausedTurn();
    this.#attempt((workspace, id) => setTurn(workspace, id, 'over'));
  }

  /** The active session's variables. With none active they are set empty, to override stale ones. */
  variables(): Record<string, string> {
    const { workspace } = this.guard;
    const active = warnOnError(this.guard, () => {
      const { active } = peekActive(this.guard);
      return pausedSessionFor(workspace, this.#agent, active) ?? active;
    });
    const none = { ACTIVE_SESSION_ID: '', SESSION_ARTIFACTS_DIR: '', SESSION_GUARD_ROOT: workspace.root };
    return { ...(active ? variablesFor(workspace, active) : none), SESSION_GUARD_AGENT: this.#agent.id };
  }

  heartbeat(): void {
    this.#attempt((workspace, id) => markSeen(workspace, id));
  }

  leave(): void {
    this.#changes.end();
    warnOnError(this.guard, () => leave(this.guard, this.#agent.id, peekActive(this.guard).active));
  }

  #endPausedTurn(): void {
    this.#attempt((workspace, id) => closeTurnSpan(workspace, id, this.guard.now().getTime()));
  }

  #attempt(work: (workspace: Workspace, agentId: string) => void): void {
    warnOnError(this.guard, () => work(this.guard.workspace, this.#agent.id));
  }

  async #handle(event: HookEvent): Promise<Verdict> {
    try {
      const verdict = areHooksOff(this.guard.workspace) ? {} : await handleEvent(this.guard, event);
      if (verdict.notice) this.#warn(verdict.notice);
      return verdict;
    } catch (error) {
      this.#warn(`The guard failed, so a call was not checked: ${asGuardError(error).message}`);
      return {};
    }
  }

  #warn(message: string): void {
    this.guard.notify({ kind: 'warning', message });
  }
}
