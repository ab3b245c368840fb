import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { closeIfIdle } from '../lifecycle/idle.js';
import { loadActive, noticeStaleId, peekWorkingSession, requireActive } from '../sessions/active.js';
import { recordPresence } from '../sessions/attendance.js';
import type { Session } from '../sessions/session.js';
import { type SessionEnvironment, variablesFor } from '../sessions/variables.js';
import { uniqueToken } from '../workspace/files.js';

/** The variables that hand the active session to a child process. */
export function environment(guard: Guard): SessionEnvironment {
  const active = requireActive(guard, peekWorkingSession(guard));
  noticeStaleId(guard, active);
  return variablesFor(guard.workspace, active);
}

export interface Enrolment {
  agent: string;
  session: Session;
  /** With `SESSION_GUARD_AGENT`, which makes the child a subagent. */
  env: SessionEnvironment;
}

/** Records an agent that is about to be started, and gives the environment to start it with. */
export async function enrol(guard: Guard, name = unnamedAgent('agent')): Promise<Enrolment> {
  if (!/^[^\p{Cc}]{1,200}$/u.test(name) || name.trim() === '') {
    throw new GuardError('usage', "An agent's name must be 1 to 200 printable characters.");
  }
  await closeIfIdle(guard);
  // Fail before `loadActive`, which would create state in a folder that has no session.
  requireActive(guard, peekWorkingSession(guard));
  const session = requireActive(guard, peekWorkingSession(guard, await loadActive(guard)));
  noticeStaleId(guard, session);
  const parent = (guard.actor.kind === 'agent' && guard.actor.agent.id) || undefined;
  recordPresence(guard, { id: name, host: 'exec', parent, subagent: true }, session);
  const env = { ...variablesFor(guard.workspace, session), SESSION_GUARD_AGENT: name };
  return { agent: name, session, env };
}

export function unnamedAgent(program: string): string {
  return `${path.basename(program).replace(/\W+/g, '-').slice(0, 40)}-${uniqueToken().slice(-4)}`;
}
