import { commandWord, printable } from '../../../../lib/text.js';
import { pause } from '../../../../lifecycle/pause.js';
import { pauseJson } from '../../../../lifecycle/results.js';
import type { CommandSpec } from '../../command.js';

export const pauseCommand: CommandSpec<object> = {
  name: 'pause',
  args: '[id]',
  summary: 'Set the active session aside, to resume later',
  examples: ['session-guard pause'],
  takesSessionId: true,
  async run({ guard, args: [id] }) {
    const result = await pause(guard, { id });
    const { session, paused } = result;
    const lines = [
      paused ? `Paused ${session.id}` : `${session.id} is paused already.`,
      `To carry on with it: session-guard resume ${commandWord(session.id)}`,
    ];
    return { json: pauseJson(result), text: printable(lines.join('\n')) };
  },
};
