import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import type { Claim } from '../claims/rules.js';
import { claimsInForce } from '../claims/store.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import type { ActiveState } from '../sessions/active.js';
import { pausedSessionOfCaller } from '../sessions/paused-turns.js';
import type { Session } from '../sessions/session.js';
import { within } from '../workspace/paths.js';

/** What one call is judged against. Each fact is read once, however many paths the call touches. */
export interface CallContext {
  guard: Guard;
  agent: AgentIdentity;
  /** The session that this agent works in: the active one, or the paused one in which it is finishing a turn. */
  active?: Session;
  /** The workspace's active session, whichever this agent works in. */
  workspaceActive?: Session;
  damaged: boolean;
  claims(): Claim[];
  /**
   * The active session's folder as this agent can write it. Clients keep an agent in a worktree from writing outside
   * it, so there this is the same place inside the worktree: see `worktree-copies.ts`.
   */
  writableSessionDir?: string;
}

export function callContextOf(
  guard: Guard,
  { active: workspaceActive, damaged }: ActiveState,
  pausedSession: typeof pausedSessionOfCaller = pausedSessionOfCaller,
): CallContext {
  const active = pausedSession(guard, workspaceActive) ?? workspaceActive;
  const { actor, workspace } = guard;
  const id = actorName(actor);
  let claims: Claim[] | undefined;
  return {
    guard,
    agent: actor.kind === 'agent' ? { ...actor.agent, id } : { id, host: id, subagent: false },
    active,
    workspaceActive,
    damaged: !active && damaged.length > 0,
    claims: () => (claims ??= claimsInForce(workspace, workspaceActive?.id, guard.now())),
    writableSessionDir: active && path.join(workspace.checkout, within(workspace.root, active.path) ?? ''),
  };
}
