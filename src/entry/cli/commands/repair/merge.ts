import path from 'node:path';
import { oneLine, plural, printable } from '../../../../lib/text.js';
import type { MergeQuestion } from '../../../../repair/merge.js';
import { mergeJson } from '../../../../repair/results.js';
import { saysActive } from '../../../../sessions/session.js';
import type { CommandSpec } from '../../command.js';
import { confirm } from '../../prompt.js';
import { io } from '../../streams.js';

export const mergeCommand: CommandSpec<{ dryRun?: boolean }> = {
  name: 'merge',
  args: '<id>',
  summary: "Move a duplicate session's files into the active one, keeping both files on a clash",
  examples: ['session-guard merge --dry-run 164332', 'session-guard merge 164332'],
  options: [{ flags: '--dry-run', description: 'list what would move, and move nothing' }],
  takesSessionId: true,
  async run({ guard, args: [id = ''], options: { dryRun = false }, interactive }) {
    const { merge } = await import('../../../../repair/merge.js');
    const result = await merge(guard, id, { dryRun, approve: interactive ? askToMerge : undefined });
    const { merged, into, moves, backup } = result;
    const inside = (file: string): string => oneLine(path.relative(guard.workspace.sessions, file), 500);
    const lines = [
      ...(backup ? [`Completed ${merged} (backup: ${backup})`] : []),
      `${dryRun ? 'Would merge' : 'Merged'} ${plural(moves.length, 'file')} of ${merged} into ${into.id}`,
      ...moves.map(({ from, to }) => `  ${inside(from)} -> ${inside(to)}`),
    ];
    return { json: mergeJson(result, dryRun), text: printable(lines.join('\n')) };
  },
};

/** Asks first, because a partial id may match the wrong session and a merge cannot be undone. */
function askToMerge({ source, into, moves }: MergeQuestion): Promise<boolean> {
  const standing = source.archived ? 'archived' : saysActive(source) ? 'active' : source.status;
  io().stderr.write(
    `${oneLine(source.id, 255)} (${standing}) will be gone, and its ${plural(moves.length, 'file')} will move into ${oneLine(into.id, 255)}.\n`,
  );
  return confirm('Merge it?');
}
