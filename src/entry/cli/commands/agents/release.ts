import { releaseJson } from '../../../../claims/results.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';

export const releaseCommand: CommandSpec<object> = {
  name: 'release',
  args: '[glob...]',
  summary: "Release these claims, or all of the caller's own",
  examples: ['session-guard release', "session-guard release 'src/auth/**'"],
  async run({ guard, args }) {
    const released = await (await import('../../../../claims/operations.js')).release(guard, args);
    const lines = released.map(({ glob }) => `Released ${oneLine(glob, 200)}`);
    return { json: releaseJson(released), text: lines.join('\n') || 'You hold no such claim.' };
  },
};
