import { GuardError } from '../../../../lib/errors.js';
import { named, printable } from '../../../../lib/text.js';
import { preWriteJson } from '../../../../writes/results.js';
import type { CommandSpec } from '../../command.js';
import { io } from '../../streams.js';

export const preWriteCommand: CommandSpec<{ json?: boolean }> = {
  name: 'pre-write',
  args: '<path>',
  summary: 'Print the path that a script should write to, or exit 1 if the write is refused',
  examples: ['file=$(session-guard pre-write artifacts/report.md) && echo done > "$file"'],
  async run({ guard, args: [file = ''], options }) {
    const path = (await import('../../../../writes/pre-write.js')).preWrite(guard, file);
    const controls = (text: string): number => text.split('\n').length + printable(text).length - text.length;
    // Control characters in a folder name that the caller did not choose could forge a line or an escape code.
    if (!options.json && controls(path) > controls(file)) {
      throw new GuardError('not-allowed', `The path has control characters in it: ${named(path)}`, {
        hints: ['Rename that folder, or ask with --json.'],
      });
    }
    // A script needs the path exactly; only a terminal needs it made safe.
    return { json: preWriteJson(path, file), text: io().isTerminal?.('stdout') ? printable(path) : path };
  },
};
