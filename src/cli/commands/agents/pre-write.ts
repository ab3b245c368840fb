import { printable } from '../../../core/text.js';
import type { CommandSpec } from '../../command.js';

export const preWriteCommand: CommandSpec<object> = {
  name: 'pre-write',
  args: '<path>',
  summary: 'Print the path that a script should write to, or exit 1 if the write is refused',
  examples: ['file=$(session-guard pre-write artifacts/report.md) && echo done > "$file"'],
  async run({ guard, args: [file = ''] }) {
    const path = (await import('../../../guard/pre-write.js')).preWrite(guard, file);
    // A script needs the path exactly; only a terminal needs it made safe.
    return { json: { path, redirected: path !== file }, text: process.stdout.isTTY ? printable(path) : path };
  },
};
