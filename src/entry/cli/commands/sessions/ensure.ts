import { printable } from '../../../../lib/text.js';
import { ensureJson } from '../../../../lifecycle/results.js';
import { ensure } from '../../../../lifecycle/start.js';
import type { CommandSpec } from '../../command.js';

export const ensureCommand: CommandSpec<object> = {
  name: 'ensure',
  args: '[topic...]',
  summary: "Print the active session's id, starting one only if there is none",
  examples: ['id=$(session-guard ensure nightly build)'],
  async run({ guard, args }) {
    const activation = await ensure(guard, args.length > 0 ? args.join(' ') : undefined);
    return { json: ensureJson(activation), text: printable(activation.session.id) };
  },
};
