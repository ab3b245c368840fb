import path from 'node:path';
import { isIdentified } from '../agents/identity.js';
import { amendAgent } from '../agents/presence.js';
import { markLaunched } from '../agents/tickets.js';
import type { Verdict } from '../hosts/hook-event.js';
import { staleIdMessage } from '../sessions/active.js';
import { briefing, DAMAGED_BRIEFING, howToCommit, NO_SESSION_BRIEFING } from '../spawn/briefing.js';
import { isStateReadOnly } from '../workspace/files.js';
import { repositoryHolding } from '../workspace/git/repository.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import type { CallContext } from '../writes/call-context.js';
import { type Call, combine } from './call.js';
import { removeExpiredState } from './state-access.js';
import { reportSessionProblems } from './stray-sessions.js';
import { installEnvironment } from './variables.js';

const REMINDER =
  'session-guard: no session is active, so this conversation is unfiled. A session started from it takes in the work so far: ask the agent for one, or run: session-start <topic>';

export function startConversation(call: Call<'agent-start'>): Verdict {
  const { guard, active, agent } = call;
  const { envFile, keepsVariables } = call.event;
  if (envFile) installEnvironment(guard.workspace, agent, envFile);
  if (agent.parent) return {};
  markLaunched(guard.workspace, guard.env);
  removeExpiredState(guard.workspace);
  const stale = staleIdMessage(guard, active);
  const notice = stale && `session-guard: ${stale}`;
  // If the guard cannot correct the variable in this client, tell the model not to trust it.
  return combine(reportSessionProblems(call), {
    notice,
    context: envFile || keepsVariables ? undefined : notice,
  });
}

export function briefingFor({ guard, agent, active, damaged, writableSessionDir = '' }: CallContext): string {
  if (damaged) return DAMAGED_BRIEFING;
  const canCommit =
    guard.config.changes !== false && isIdentified(agent) && repositoryHolding(guard.workspace.checkout);
  const more = canCommit ? [howToCommit(agent.id)] : [];
  if (!active) return [NO_SESSION_BRIEFING, ...more].join('\n');
  return briefing(active, path.join(writableSessionDir, ARTIFACTS_FOLDER), ...more);
}

/** Tells the person, once in each conversation, that no session is active. */
export function remindIfUnfiled({ guard: { workspace }, agent, active, damaged, known }: Call): Verdict {
  if (active || damaged || agent.subagent || known?.reminded || isStateReadOnly(workspace.state)) return {};
  const before = amendAgent(workspace, agent.id, () => ({ reminded: true }));
  return before?.reminded ? {} : { notice: REMINDER };
}
