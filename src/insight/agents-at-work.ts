// What `status --watch` shows of each agent that is here.
import type { Guard } from '../agents/guard.js';
import { type AgentRecord, type AgentState, isLive, shortName, stateOf } from '../agents/identity.js';
import { readAgents } from '../agents/presence.js';
import { headCommit } from '../changes/capture/git-position.js';
import { withTemporaryObjects } from '../changes/commit/diff.js';
import { type DiffFile, describe, draftOf } from '../changes/commit/draft.js';
import { planCommit } from '../changes/commit/plan.js';
import { whyNotRecording } from '../changes/open.js';
import { isBy } from '../changes/rules/change.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { readLogEnd } from '../changes/store/log.js';
import { lastPrompts } from '../continuity/current-task.js';
import { taskLine } from '../continuity/rules/excerpt.js';
import { firstTasks } from '../continuity/turns.js';
import { mayRead } from '../history/sharing.js';
import { ignoringErrors } from '../lib/errors.js';
import { peekWorkingSession } from '../sessions/active.js';

export interface AgentAtWork {
  name: string;
  state: AgentState;
  worktree?: string;
  /** Its first prompt in the session or, with none on record, its latest. */
  task?: string;
  /** As `diff --agent` has it. Undefined where that cannot be known. */
  uncommitted?: { files: DiffFile[]; inConflict: number };
}

/** The returned function gives the present state. It works out an agent's diff again only if that may have changed. */
export function followAgents(guard: Guard): () => AgentAtWork[] {
  const { workspace, env } = guard;
  const diffs = new Map<string, { stamp: string; uncommitted: AgentAtWork['uncommitted'] }>();
  const uncommittedOf = ({ id, checkout = workspace.root }: AgentRecord): AgentAtWork['uncommitted'] => {
    const record = locateRecord({ root: workspace.root, checkout }, env);
    const stamp = JSON.stringify([checkout, headCommit(record), readLogEnd(record, 1)]);
    if (diffs.get(id)?.stamp !== stamp) diffs.set(id, { stamp, uncommitted: diffOfAgent(record, id) });
    return diffs.get(id)?.uncommitted;
  };
  return () => {
    const [now, { active }] = [guard.now(), peekWorkingSession(guard)];
    const firstTask = active && firstTasks(guard, active);
    return readAgents(workspace)
      .filter((agent) => isLive(agent, now) || stateOf(agent, now) === 'waiting')
      .sort((a, b) => a.joinedAt.localeCompare(b.joinedAt))
      .map((agent) => ({
        name: shortName(agent.id),
        state: stateOf(agent, now),
        worktree: agent.checkout,
        task: mayRead(guard, agent.id)
          ? (firstTask?.(agent.id) ?? taskLine(lastPrompts(guard)(agent.id)))
          : undefined,
        uncommitted: whyNotRecording(guard) ? undefined : ignoringErrors(() => uncommittedOf(agent)),
      }));
  };
}

function diffOfAgent(record: ChangeRecord, agent: string): AgentAtWork['uncommitted'] {
  return withTemporaryObjects(record, (git) => {
    const plan = planCommit(git, {
      paths: [],
      isChosen: (change) => change !== undefined && isBy(change, agent),
    });
    const draft = draftOf(git, plan);
    return { files: describe(git, draft).files, inConflict: plan.files.length - draft.files.length };
  });
}
