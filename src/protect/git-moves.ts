// After a command that moved HEAD or the stash: notes who committed, and tells those whom the move concerns.
import { leaveMessage } from '../agents/messages.js';
import { movesSince } from '../changes/capture/git-position.js';
import type { Change } from '../changes/rules/change.js';
import type { ChangeRecord } from '../changes/store/location.js';
import type { GitPosition } from '../changes/store/scan-state.js';
import type { Verdict } from '../hosts/hook-event.js';
import { contentsOf } from '../shell/git/stash.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { noteMaker } from './commit-makers.js';
import { agentsHere } from './live-agents.js';
import { gitWorld } from './repository-facts.js';
import { describeLostStash, describeSwitch } from './rules/loss-wording.js';
import { ownerOf } from './rules/owners.js';
import { threatOfGit } from './rules/threats.js';
import { reportStaleCommit } from './stale-commits.js';
import { recordsOf, stashedStakes } from './work-at-stake.js';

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
  const text = [...(stale ? [stale] : []), ...lostStashes(callContext, record, move)].join('\n');
  return { context: text, notice: text };
}

/** A notice for each stash that is gone without having been applied, and that held somebody else's work. */
function lostStashes(callContext: CallContext, record: ChangeRecord, move: GitMove): string[] {
  const { guard, agent } = callContext;
  const gone = move.before.stashes.filter((id) => !move.after.stashes.includes(id));
  const { repository, prefix = '' } = gitWorld(record).open({ cwd: record.checkout }) ?? {};
  if (gone.length === 0 || !repository) return [];
  const [agents, { top }] = [agentsHere(callContext), repository];
  const written = new Set(move.changes.flatMap(({ files }) => files.map(({ path }) => prefix + path)));
  return gone.flatMap((id) => {
    const contents = contentsOf(repository, id);
    // The record follows only the latest stashes, so a new one can push an old one out of its sight.
    if (repository.stashes().includes(id) || contents.some(({ path }) => written.has(path))) return [];
    const { stashed = [] } = threatOfGit({ kind: 'drop', action: '', top, files: [], stashed: contents });
    const files = stashedStakes(recordsOf(guard.workspace, record), stashed, top)
      .filter((stake) => !stake.agent || ownerOf({ ...stake, agent: stake.agent }, agents)?.id !== agent.id)
      .map(({ file }) => within(record.checkout, file) ?? file);
    return files.length > 0 ? describeLostStash(agent, id, files) : [];
  });
}
