// After a command that moved HEAD or the stash: notes who committed, and tells those whom the move concerns.
import { leaveMessage } from '../agents/messages.js';
import { movesSince } from '../changes/capture/git-position.js';
import type { Change } from '../changes/rules/change.js';
import { projectGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { splitNames } from '../changes/store/names.js';
import type { GitPosition } from '../changes/store/scan-state.js';
import type { Verdict } from '../hosts/hook-event.js';
import type { CallContext } from '../writes/call-context.js';
import { makerOf, noteMaker } from './commit-makers.js';
import { reportDropped } from './dropped-commits.js';
import { agentsHere } from './live-agents.js';
import { describeStaleCommit, describeSwitch } from './rules/loss-wording.js';

/** Paths are given to git as arguments, of which a system allows only so many. */
const MAX_FILES = 200;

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

/**
 * A commit that is made from an old index, such as a private one, silently reverts whatever was committed since. If
 * this one has, tells those whose work it reverted, and returns the notice for its maker.
 */
function reportStaleCommit(
  { guard, agent }: CallContext,
  record: ChangeRecord,
  parent: string,
  commit: string,
): string | undefined {
  const diff = ['diff', '--name-only', '-z', '--relative', '--no-renames', '--ignore-submodules', parent];
  const changed = splitNames(projectGit(record, [...diff, commit, '--'])).slice(0, MAX_FILES);
  if (changed.length === 0) return undefined;
  // The sign of a stale commit: it changes files whose working copies still match its parent.
  const edited = new Set(splitNames(projectGit(record, [...diff, '--', ...changed])));
  const reverted = changed.filter((name) => !edited.has(name));
  if (reverted.length === 0) return undefined;
  const text = describeStaleCommit(agent, commit, reverted);
  const range = [`--max-count=${reverted.length}`, parent, '--', ...reverted];
  const earlier =
    projectGit(record, ['rev-list', ...range])
      .toString()
      .match(/\w+/g) ?? [];
  for (const maker of new Set(earlier.map((id) => makerOf(guard.workspace, id)?.agent)))
    if (maker && maker !== agent.id) leaveMessage(guard.workspace, maker, text);
  return text;
}
