import { shortName } from '../../../agents/identity.js';
import type { CommitResult } from '../../../changes/commit/commit.js';
import { type DiffFile, explainConflict } from '../../../changes/commit/draft.js';
import { named, plural } from '../../../lib/text.js';
import type { Paint } from '../terminal.js';
import { table } from './layout.js';

export function statText(files: DiffFile[], paint: Paint): string {
  const rows = files.map(({ path, from, kind, added, removed, agents, outside }) => [
    `  ${kind}`,
    from ? `${named(from)} -> ${named(path)}` : named(path),
    `${paint('green', `+${added}`)} ${paint('red', `-${removed}`)}`,
    [...agents.map((agent) => named(shortName(agent))), ...(outside ? ['a person or a script'] : [])].join(
      ', ',
    ),
  ]);
  return table(rows);
}

export function commitText(
  { commit, files, conflicts, observed, shared }: CommitResult,
  dryRun: boolean,
  paint: Paint,
): string {
  const count = plural(files.length, 'file');
  const lines: string[] = [];
  if (conflicts.length > 0) {
    lines.push(
      `Nothing ${dryRun ? 'would be' : 'was'} committed:`,
      ...conflicts.map((conflict) => `  ${explainConflict(conflict)}`),
    );
    lines.push(
      'To ask an agent: session-guard tell <agent> <text>. To commit the other files, name them. The person can commit several agents together by repeating --agent.',
    );
  } else if (files.length === 0)
    lines.push('Nothing to commit: none of the chosen work is uncommitted here.');
  else
    lines.push(
      commit ? `Committed ${paint('yellow', commit.slice(0, 12))}, with ${count}:` : `Would commit ${count}:`,
      statText(files, paint),
    );
  if (dryRun && observed.length > 0)
    lines.push(
      `Only likely to be the agent's, so they need --yes or their paths: ${observed.map(named).join(', ')}`,
    );
  for (const id of shared)
    lines.push(
      `Change ${id} is left uncommitted, since several agents' commands were running when it was made.`,
    );
  return lines.join('\n');
}
