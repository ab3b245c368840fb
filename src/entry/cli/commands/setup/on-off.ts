import { pauseHooks } from '../../../../install/hooks-off.js';
import { pauseHooksJson } from '../../../../install/results.js';
import type { CommandSpec } from '../../command.js';

function switchCommand(name: 'off' | 'on', summary: string): CommandSpec<object> {
  return {
    name,
    summary,
    examples: [`session-guard ${name}`],
    toleratesBadConfig: true,
    run({ guard }) {
      pauseHooks(guard, name === 'off');
      return {
        json: pauseHooksJson(name === 'off'),
        text: `The hooks are ${name} in this workspace, on this machine.`,
      };
    },
  };
}

export const offCommand = switchCommand('off', "Turn this workspace's hooks off on this machine");
export const onCommand = switchCommand('on', 'Turn the hooks back on');
