import type { Change } from '../../changes/rules/change.js';
import { named, shellQuote } from '../../lib/text.js';
import { agentName, fileList, groups } from './wording.js';

/** Work that a change took away. */
export interface Loss {
  path: string;
  /** The record lacks its bytes, as it does those of a file over 10 MB. */
  isGone?: boolean;
  /** Who it belongs to; undefined for the person, and where that is not known. */
  owner?: { id: string; label?: string };
}

/** For the person and for the agent whose call it was. */
export function describeLoss(change: Change, losses: Loss[]): string {
  const owners = groups(losses, ({ owner }) => owner?.id ?? '').map(
    ([{ owner }, lost]) =>
      `- by ${owner ? agentName(owner) : 'the person or an unknown writer'}, in ${filesOf(lost)}`,
  );
  const opening = `session-guard: ${whoDid(change)} deleted or reverted uncommitted work:`;
  return [opening, ...owners, ...wayBack('To take that change back', change, losses)].join('\n');
}

export function describeLossToOwner(change: Change, losses: Loss[]): string {
  return [
    `session-guard: ${whoDid(change)} deleted or reverted your uncommitted work in ${filesOf(losses)}`,
    'Read those files again before you edit them.',
    ...wayBack('Unless the person wanted that work gone, you can bring it back with', change, losses),
  ].join('\n');
}

/** For the person alone. A save of theirs during the agent's command would have been taken for the agent's. */
export function describeDoubtfulLoss(change: Change, losses: Loss[]): string {
  return [
    `session-guard: ${whoDid(change)} reverted ${filesOf(losses)}, which had changed while one of its commands ran.`,
    ...wayBack('If those edits were yours', change, losses),
  ].join('\n');
}

export interface DroppedRef {
  kind: 'stash' | 'commits';
  /** The stash, or the newest of the commits. */
  id: string;
  /** The deleted branch that held the commits. Without one, a reset dropped them. */
  branch?: string;
}

export function describeDropped(agent: { id: string }, dropped: DroppedRef, files: string[]): string {
  const how = dropped.branch ? `deleting the branch ${named(dropped.branch)}` : 'a reset';
  const what = dropped.kind === 'stash' ? 'a stash was deleted' : `${how} dropped commits`;
  return [
    `session-guard: during a call by ${agentName({ id: agent.id })}, ${what} that held another's work in ${fileList(files)}`,
    `To bring it back: ${restoringCommand(dropped)}`,
  ].join('\n');
}

export function restoringCommand({ kind, id, branch }: DroppedRef): string {
  if (branch) return `git branch -- ${shellQuote(branch)} ${shellQuote(id)}`;
  return `git ${kind === 'stash' ? 'stash store --message=restored' : 'merge'} ${shellQuote(id)}`;
}

export function describeStaleCommit({ id }: { id: string }, commit: string, files: string[]): string {
  return `session-guard: commit ${commit.slice(0, 12)} of ${agentName({ id })} changes ${fileList(files)}, though the checkout has no such change. It was probably made from an old index, and reverts committed work. The checkout still has that work: commit those files again with git.`;
}

/** For the other agents in a checkout. A branch is undefined while HEAD is detached. */
export function describeSwitch(
  agent: { id: string },
  from: string | undefined,
  to: string | undefined,
): string {
  const [left, reached] = [from, to].map((name) => (name ? `the branch ${named(name)}` : 'a detached HEAD'));
  return `session-guard: during a call by ${agentName({ id: agent.id })}, this checkout went from ${left} to ${reached}. A commit of yours would now land there. Read files again before you edit them.`;
}

function whoDid({ agent, candidates = [], certainty }: Change): string {
  if (certainty === 'outside') return "the person or a tool with no hook, such as an MCP server's,";
  const names = (agent === undefined ? candidates : [agent]).map((id) => agentName({ id }));
  return `a call by ${names.join(' or ')}${certainty === 'named' ? '' : ' most likely'}`;
}

function filesOf(losses: Loss[]): string {
  return fileList(losses.map(({ path }) => path));
}

/** An undo is offered only if it has something to bring back. */
function wayBack(offer: string, { id }: Change, losses: Loss[]): string[] {
  const gone = losses.filter(({ isGone }) => isGone);
  return [
    ...(gone.length > 0 ? [`No copy was kept of ${filesOf(gone)}, so no undo can bring that back.`] : []),
    ...(gone.length < losses.length ? [`${offer}: session-guard undo --change ${shellQuote(id)}`] : []),
  ];
}
