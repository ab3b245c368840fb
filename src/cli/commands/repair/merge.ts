import path from 'node:path';
import { sessionJson } from '../../../core/session.js';
import { oneLine, plural, printable } from '../../../core/text.js';
import type { CommandSpec } from '../../command.js';

export const mergeCommand: CommandSpec<object> = {
  name: 'merge',
  args: '<id>',
  summary: 'Fold a duplicate session into the active one, keeping both files on a clash',
  examples: ['session-guard merge 164332'],
  takesSessionId: true,
  async run({ guard, args: [id = ''] }) {
    const { merge } = await import('../../../guard/repair/merge.js');
    const { merged, into, moves, backup } = await merge(guard, id);
    const inside = (file: string): string => oneLine(path.relative(guard.workspace.sessions, file), 500);
    const lines = [
      ...(backup ? [`Completed ${merged} (backup: ${backup})`] : []),
      `Merged ${plural(moves.length, 'file')} of ${merged} into ${into.id}`,
      ...moves.map(({ from, to }) => `  ${inside(from)} -> ${inside(to)}`),
    ];
    return {
      json: { merged, into: sessionJson(into), moves, backup: backup ?? null },
      text: printable(lines.join('\n')),
    };
  },
};
