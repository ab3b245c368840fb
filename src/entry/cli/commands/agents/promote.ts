import { printable } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';

export const promoteCommand: CommandSpec<object> = {
  name: 'promote',
  args: '<artifact> [dest]',
  summary: 'Copy an artifact into the project, never over a file',
  examples: ['session-guard promote docs/design.md', 'session-guard promote code/parser.ts src/'],
  async run({ guard, args: [artifact = '', destination] }) {
    const { promote } = await import('../../../../writes/promote.js');
    const copy = promote(guard, artifact, destination);
    return { json: copy, text: printable(`Copied ${copy.from} to ${copy.to}`) };
  },
};
