import { type AgentPresence, isLive } from '../core/agents.js';
import { damagedError } from '../core/refusals.js';
import { type Problem, problemsOf } from '../core/roster.js';
import type { Session } from '../core/session.js';
import { readEvents } from '../store/events.js';
import { hasPendingIntent } from '../store/intent.js';
import { isPaused } from '../store/pause.js';
import { readPointer } from '../store/pointer.js';
import { readAgents } from '../store/presence.js';
import { readRoster } from '../store/sessions.js';
import { noticeStaleId } from './active.js';
import type { Guard } from './guard.js';
import { lastActivity } from './idle.js';

export interface AgentStatus extends AgentPresence {
  live: boolean;
  /** Relative to the workspace. */
  filesWritten: string[];
}

export interface Status {
  active?: Session;
  lastActivity?: string;
  agents: AgentStatus[];
  /** The newest finished session, when none is active. */
  previous?: Session;
  hooksPaused: boolean;
  problems: Problem[];
}

export function status(guard: Guard): Status {
  const { workspace } = guard;
  const roster = readRoster(workspace);
  const { active } = roster;
  const newer = roster.damaged.find(({ defect }) => defect?.kind === 'newer');
  if (!active && newer) throw damagedError(guard.actor, newer);
  noticeStaleId(guard, active);

  // Half-way through an operation the pointer lags by design, so it is no evidence of tampering.
  const pending = hasPendingIntent(workspace);
  const problems = problemsOf(roster, pending ? undefined : readPointer(workspace));
  if (pending) {
    const message =
      'An operation is under way or was interrupted. The next command that changes state finishes it.';
    problems.push({ code: 'interrupted', message, sessions: [] });
  }
  const hooksPaused = isPaused(workspace);
  if (!active) return { agents: [], previous: lastEnded(roster.sessions), hooksPaused, problems };
  const activity = new Date(lastActivity(guard, active)).toISOString();
  return { active, lastActivity: activity, agents: agentsIn(guard, active), hooksPaused, problems };
}

function lastEnded(sessions: Session[]): Session | undefined {
  return sessions.reduce<Session | undefined>(
    (latest, session) => ((session.endedAt ?? '') > (latest?.endedAt ?? '') ? session : latest),
    undefined,
  );
}

function agentsIn(guard: Guard, session: Session): AgentStatus[] {
  const written = new Map<string, Set<string>>();
  for (const { type, agent, path } of readEvents(session).events) {
    if (type === 'wrote' && agent && path)
      written.set(agent, (written.get(agent) ?? new Set<string>()).add(path));
  }
  return readAgents(guard.workspace)
    .filter((agent) => agent.session === session.id)
    .map((agent) => ({
      ...agent,
      live: isLive(agent, guard.now()),
      filesWritten: [...(written.get(agent.id) ?? [])],
    }))
    .sort((a, b) => Date.parse(a.joinedAt) - Date.parse(b.joinedAt));
}
