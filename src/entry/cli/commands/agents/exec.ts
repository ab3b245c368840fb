import { exec } from '../../../../spawn/exec.js';
import { endLikeChild, signalForwarder } from '../../child-signals.js';
import type { CommandSpec } from '../../command.js';

const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

export const execCommand: CommandSpec<{ agent?: string }> = {
  name: 'exec',
  args: '<command...>',
  summary: 'Run an agent in the active session',
  examples: ['session-guard exec --agent reviewer -- codex exec "review the diff"'],
  options: [{ flags: '--agent <name>', description: 'the name under which its work is recorded' }],
  passThrough: true,
  async run({ guard, args, options }) {
    const { isatty } = await import('node:tty');
    // A terminal sends Ctrl-C to the child as well. Forwarding it would make one keypress two.
    const delivered = [0, 1, 2].some(isatty) ? FROM_KEYBOARD : [];
    const ending = await exec(guard, args, {
      agent: options.agent,
      onSpawn: signalForwarder(delivered),
    });
    return endLikeChild(ending);
  },
};
