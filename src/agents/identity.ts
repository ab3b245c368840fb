export type Environment = Readonly<Record<string, string | undefined>>;

export interface AgentIdentity {
  /** `<host>-<the host's own id>`, or the name given to `exec --agent`. Empty if nothing tells who it is. */
  id: string;
  host: string;
  /** What the host calls it, such as `general-purpose`. */
  label?: string;
  parent?: string;
  /** A subagent never starts or ends a session. Everything under `exec` is one. */
  subagent: boolean;
}

export interface AgentPresence extends AgentIdentity {
  /** The session that it last joined; empty if none was active. */
  session: string;
  /** The session that it was last briefed on. */
  briefedOn?: string;
  joinedAt: string;
  lastSeen: string;
  /** When it last ended. It stays set if the agent comes back, so that its old claims stay over. */
  endedAt?: string;
  ended: boolean;
}

/** Stands for the host's own id in a payload that has none. Every such conversation of a host shares it. */
export const UNIDENTIFIED = 'unidentified';

/** Whether the id names one conversation, as it must to own a session or to be given an approval. */
export function isIdentified({ id, host }: AgentIdentity): boolean {
  return id !== '' && id !== `${host}-${UNIDENTIFIED}`;
}

/** Some hosts never say that an agent has gone, so silence for this long counts as gone. */
const LIVE_FOR_MS = 15 * 60_000;

export function isLive(agent: AgentPresence, now: Date): boolean {
  return !agent.ended && now.getTime() - Date.parse(agent.lastSeen) < LIVE_FOR_MS;
}

/** An agent's id with a long host id cut short, for people to read. */
export function shortName(id: string): string {
  return id.replace(/^([a-z]+-)[\w-]{9,}([\w]{8})$/, (whole, host, tail) =>
    /\d/.test(tail) ? host + tail : whole,
  );
}

export const AGENT_MARKERS = [
  'CLAUDECODE',
  'AI_AGENT',
  'CODEX_THREAD_ID',
  'GEMINI_CLI',
  'OPENCODE',
  'CURSOR_AGENT',
  'COPILOT_CLI',
  'QWEN_CODE',
  'PI_CODING_AGENT',
  'SESSION_GUARD_AGENT',
] as const;

export function hasAgentMarker(env: Environment): boolean {
  return AGENT_MARKERS.some((name) => env[name]);
}

/** Under `exec --agent <name>` a host's main thread is that name, and its subagents are the name's children. */
export function underExec(agent: AgentIdentity, env: Environment): AgentIdentity {
  const name = env.SESSION_GUARD_AGENT;
  if (!name) return agent;
  return agent.subagent ? { ...agent, parent: name } : { id: name, host: agent.host, subagent: true };
}
