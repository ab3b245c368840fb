import { printable } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';

export const promoteCommand: CommandSpec<object> = {
  name: 'promote',
  args: '<artifact> [dest]',
  summary: 'Copy an artifact into the project, never over a file',
  examples: ['session-guard promote docs/design.md', 'session-guard promote code/parser.ts src/'],
  async run({ guard, args: [artifact = '', destination] }) {
    const { from, to } = (await import('../../../../writes/promote.js')).promote(
      guard,
      artifact,
      destination,
    );
    return { json: { from, to }, text: printable(`Copied ${from} to ${to}`) };
  },
};
