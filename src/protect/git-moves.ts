// After a command that moved HEAD or the stash: notes who committed, and tells those whom the move concerns.
import { leaveMessage } from '../agents/messages.js';
import { movesSince } from '../changes/capture/git-position.js';
import type { Change } from '../changes/rules/change.js';
import type { ChangeRecord } from '../changes/store/location.js';
import type { GitPosition } from '../changes/store/scan-state.js';
import type { Verdict } from '../hosts/hook-event.js';
import type { CallContext } from '../writes/call-context.js';
import { noteMaker } from './commit-makers.js';
import { reportDropped } from './dropped-commits.js';
import { agentsHere } from './live-agents.js';
import { describeSwitch } from './rules/loss-wording.js';
import { reportStaleCommit } from './stale-commits.js';

export interface GitMove {
  before: GitPosition;
  after: GitPosition;
  /** When the repository was last seen at `before`. */
  since: number;
  /** What the command changed in the working tree. */
  changes: Change[];
}

export function reportGitMove(callContext: CallContext, record: ChangeRecord, move: GitMove): Verdict {
  const { guard, agent } = callContext;
  const { workspace } = guard;
  const { before, after, since } = move;
  const moves = movesSince(record, before, after, since);
  for (const { to, reason } of moves)
    if (/^(commit|cherry-pick|revert|am)\b/.test(reason)) noteMaker(workspace, to, agent);
  if (before.branch !== after.branch) {
    const text = describeSwitch(agent, before.branch, after.branch);
    for (const { id, checkout = workspace.root } of agentsHere(callContext).live.values())
      if (id !== agent.id && checkout === workspace.checkout) leaveMessage(workspace, id, text);
  }
  const last = moves.at(-1);
  const stale =
    last?.from &&
    last.reason.startsWith('commit:') &&
    reportStaleCommit(callContext, record, last.from, last.to);
  const text = [...(stale ? [stale] : []), ...reportDropped(callContext, record, move, moves)].join('\n');
  return { context: text, notice: text };
}
