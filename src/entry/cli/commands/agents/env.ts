import { enrol, environment } from '../../../../spawn/environment.js';
import { environmentJson } from '../../../../spawn/results.js';
import { exportLines } from '../../../../spawn/shell-exports.js';
import type { CommandSpec } from '../../command.js';

export const envCommand: CommandSpec<{ shell?: string; agent?: string | true }> = {
  name: 'env',
  summary: "Print the active session's variables as lines for a shell to evaluate",
  examples: ['eval "$(session-guard env)"', 'session-guard env --shell fish | source'],
  options: [
    {
      flags: '--shell <name>',
      description: 'sh (the default), bash, zsh, fish or powershell',
      choices: ['sh', 'bash', 'zsh', 'fish', 'powershell'],
    },
    {
      flags: '--agent [name]',
      description: 'also record an agent of this name, and mark the shell as its own',
    },
  ],
  async run({ guard, options: { shell, agent } }) {
    // An unknown shell is refused before an agent is recorded.
    exportLines({}, shell);
    const name = agent === true ? undefined : agent;
    const env = agent === undefined ? environment(guard) : (await enrol(guard, name)).env;
    return { json: environmentJson(env), text: exportLines(env, shell) };
  },
};
