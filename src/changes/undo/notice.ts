import { shortName } from '../../agents/identity.js';
import { leaveMessage } from '../../agents/messages.js';
import { ignoringErrors } from '../../lib/errors.js';
import { inlineList, named } from '../../lib/text.js';
import type { Workspace } from '../../workspace/workspace.js';
import { isBy } from '../rules/change.js';
import type { UndoOutcome } from './undo.js';

/** Tells each agent whose changes somebody else took back, at its next call. A subagent's parent is told too. */
export function tellOfUndo(
  workspace: Workspace,
  { id, undone, restored }: UndoOutcome,
  by?: { id: string },
): void {
  if (id === undefined) return;
  const written = new Set(restored.map(({ path }) => path));
  const paths = new Map<string, string[]>();
  for (const change of undone.filter((other) => !by || !isBy(other, by.id))) {
    const own = change.files.map(({ path }) => path).filter((path) => written.has(path));
    for (const agent of [change.agent ?? [], change.parent ?? []].flat())
      paths.set(agent, (paths.get(agent) ?? []).concat(own));
  }
  for (const [agent, own] of paths) {
    // A file that was renamed since is known only by its new name.
    const files = inlineList([...(own.length > 0 ? new Set(own) : written)].sort(), 10, named);
    const text = [
      `session-guard: ${by ? named(shortName(by.id)) : 'the person'} undid your changes in ${files} (change ${id}).`,
      'Read those files again before you edit them, and do not redo that work unless you are asked to.',
    ].join('\n');
    // The undo is done, and must not be reported as failed for want of a message.
    ignoringErrors(() => leaveMessage(workspace, agent, text));
  }
}
