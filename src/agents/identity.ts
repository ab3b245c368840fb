import { type AgentIdentity, UNIDENTIFIED } from '../hosts/hook-event.js';
import { AGENT_MARKERS } from '../hosts/registry.js';
import type { Environment } from '../lib/environment.js';

export interface AgentPresence extends AgentIdentity {
  /** The session that it last joined; empty if none was active. */
  session: string;
  /** The session that it was last briefed on. */
  briefedOn?: string;
  joinedAt: string;
  lastSeen: string;
  /** When it last ended. It stays set if the agent comes back, so that its earlier claims remain expired. */
  endedAt?: string;
  ended: boolean;
  /** How its last turn ended. Absent while it is in mid-turn. */
  turn?: 'over' | 'interrupted' | 'failed';
  /**
   * The last turn that ended in an error. It stays set if the agent goes on, so that its earlier claims remain expired.
   */
  failure?: { at: string; reason: string };
  /** It waits for a dialog's answer or for its first prompt. */
  awaiting?: 'answer' | 'prompt';
  /** The worktree that it was last in. Absent in the workspace's own checkout. */
  checkout?: string;
}

/** What is stored of an agent: its presence, and what its hooks need to remember from one to the next. */
export interface AgentRecord extends AgentPresence {
  /** Null if a hook has looked for the process, and could not tell which it is. */
  client?: ClientProcess | null;
  command?: ShellCommand;
  /** When it was last briefed, in milliseconds. */
  briefedAt?: number;
  /** How many prompts it has had, which numbers its turns. */
  prompts?: number;
  /** When the scan at its first start was done, in milliseconds. */
  startedAt?: number;
  /** When the scan at the start of its latest turn was done, in milliseconds. */
  turnBegan?: number;
  /** Why its last call was put to the person. It stays set until that call has run, or the agent has been told. */
  asked?: { callId?: string; text: string };
  pausedTurns?: TurnSpan[];
  /** It was prompted with no session active, and the person was told so. */
  reminded?: boolean;
}

/** The process that runs an agent's hooks, and so its commands too. */
export interface ClientProcess {
  /** Its id and start time, which together name no other process. */
  stamp: string;
  /** The process is the client's own executable. Any other, such as a test runner, may also start unrelated scripts. */
  recognised: boolean;
}

/** An agent's latest shell command. Commands that overlap count as one, from the earliest start. */
export interface ShellCommand {
  /** In milliseconds, by the file system's clock. */
  began: number;
  /** Absent while it runs. */
  ended?: number;
  /** Where it began. By its end a `cd` may have moved the agent. */
  cwd?: string;
  /** It runs some program without the agent's markers. */
  hidesMarkers?: boolean;
}

export function runningCommand(agent: AgentRecord | undefined): ShellCommand | undefined {
  return agent?.command?.ended === undefined ? agent?.command : undefined;
}

/** A time during which an agent worked in a paused session, in milliseconds. Only the last span can lack `to`. */
export interface TurnSpan {
  session: string;
  from: number;
  to?: number;
}

/** Whether the id names one conversation, as it must to own a session or to be given an approval. */
export function isIdentified({ id, host }: AgentIdentity): boolean {
  return id !== '' && id !== `${host}-${UNIDENTIFIED}`;
}

/** Some clients never say that an agent has gone, so silence for this long counts as gone. */
export const LIVE_FOR_MS = 15 * 60_000;

export function isLive(agent: AgentPresence, now: Date): boolean {
  return !agent.ended && now.getTime() - Date.parse(agent.lastSeen) < LIVE_FOR_MS;
}

/** `waiting` is for the person's answer to a dialog, and `idle` is between turns or long silent. */
export type AgentState = 'working' | 'waiting' | 'idle' | 'failed' | 'left';

export function stateOf(agent: AgentPresence, now: Date): AgentState {
  if (agent.turn === 'failed') return 'failed';
  if (agent.ended) return 'left';
  if (agent.awaiting) return agent.awaiting === 'answer' ? 'waiting' : 'idle';
  return agent.turn === undefined && isLive(agent, now) ? 'working' : 'idle';
}

/** An agent's id with a long client id cut short, for people to read. */
export function shortName(id: string): string {
  return id.replace(/^([a-z]+-)[\w-]{9,}([\w]{8})$/, (whole, host, tail) =>
    /\d/.test(tail) ? host + tail : whole,
  );
}

export function hasAgentMarker(env: Environment): boolean {
  return AGENT_MARKERS.some((name) => env[name]);
}

/** Under `exec --agent <name>` a client's main thread is that name, and its subagents are the name's children. */
export function underExec(agent: AgentIdentity, env: Environment): AgentIdentity {
  const name = env.SESSION_GUARD_AGENT;
  if (!name) return agent;
  return agent.subagent ? { ...agent, parent: name } : { id: name, host: agent.host, subagent: true };
}

export type Actor =
  /** A verified person: at a terminal, or typing a slash command in an interactive client. */
  | { kind: 'person'; via: 'terminal' | 'slash-command' }
  /** Neither a terminal nor an agent marker. `unattended` is a slash command that a model may have sent. */
  | { kind: 'script'; unattended?: boolean }
  /**
   * `approvedRun` is the active period (see `activePeriodOf`) whose closeout a person approved in the client's dialog.
   */
  | { kind: 'agent'; agent: AgentIdentity; approvedRun?: string };

/** Who acted, as the record names them. */
export function actorName(actor: Actor): string {
  return (actor.kind === 'agent' && actor.agent.id) || actor.kind;
}
