import { HOSTS } from '../../../../hosts/registry.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';

export const hookCommand: CommandSpec<{ directory?: string }> = {
  name: 'hook',
  args: '<host>',
  summary: "Answer one hook call: the host's payload on stdin, its answer on stdout",
  examples: ['session-guard hook claude < payload.json'],
  toleratesBadConfig: true,
  async run({ guard, options, args: [host = ''] }) {
    const names = HOSTS.map(({ name }) => name);
    if (!names.includes(host)) {
      throw new GuardError('usage', `"${oneLine(host)}" is not a known host. Known: ${names.join(', ')}.`);
    }
    // `-C` gives the workspace to use when the payload names none.
    if (options.directory !== undefined) process.env.SESSION_GUARD_ROOT = guard.workspace.root;
    await (await import('../../../hook/io.js')).serveHook(host);
    return {};
  },
};
