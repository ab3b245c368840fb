import type { Change } from '../../changes/rules/change.js';
import { shellQuote } from '../../lib/text.js';
import { agentName, fileList, groups } from './wording.js';

/** Work that a change took away. */
export interface Loss {
  path: string;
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
  return [opening, ...owners, `To take that change back: ${undoCommand(change)}`].join('\n');
}

export function describeLossToOwner(change: Change, losses: Loss[]): string {
  return [
    `session-guard: ${whoDid(change)} deleted or reverted your uncommitted work in ${filesOf(losses)}`,
    'Read those files again before you edit them.',
    `Unless the person wanted that work gone, you can bring it back with: ${undoCommand(change)}`,
  ].join('\n');
}

function whoDid({ agent, candidates = [], certainty }: Change): string {
  const names = (agent === undefined ? candidates : [agent]).map((id) => agentName({ id }));
  return `a call by ${names.join(' or ')}${certainty === 'named' ? '' : ' most likely'}`;
}

function filesOf(losses: Loss[]): string {
  return fileList(losses.map(({ path }) => path));
}

function undoCommand({ id }: Change): string {
  return `session-guard undo --change ${shellQuote(id)}`;
}
