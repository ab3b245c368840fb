import { statusJson } from '../../../../insight/results.js';
import { status } from '../../../../insight/status.js';
import type { CommandSpec } from '../../command.js';
import { statusScreen } from './status-screen.js';

export const statusCommand: CommandSpec<object> = {
  name: 'status',
  summary: 'Show the active session, who is in it, and what to do next',
  examples: ['session-guard status', 'session-guard status --json | jq -r .active.session_id'],
  run({ guard }) {
    const current = status(guard);
    return { json: statusJson(current), text: () => statusScreen(current, guard.now()) };
  },
};
