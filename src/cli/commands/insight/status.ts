import { sessionJson } from '../../../core/session.js';
import { oneLine, printable } from '../../../core/text.js';
import { status } from '../../../guard/status.js';
import type { CommandSpec } from '../../command.js';

export const statusCommand: CommandSpec<object> = {
  name: 'status',
  summary: 'Show the active session, who is in it, and what to do next',
  examples: ['session-guard status', 'session-guard status --json | jq -r .active.session_id'],
  run({ guard }) {
    const { active, agents, problems, hooksPaused, lastActivity } = status(guard);
    const head = active ? `Active: ${active.id} (${oneLine(active.topic)})` : 'No session is active.';
    return {
      json: { active: active ? sessionJson(active) : null, problems, agents, lastActivity, hooksPaused },
      text: printable([head, ...problems.map(({ message }) => `Problem: ${message}`)].join('\n')),
    };
  },
};
