import { status } from '../../../../insight/status.js';
import { sessionJson } from '../../../../sessions/session.js';
import type { CommandSpec } from '../../command.js';
import { statusScreen } from './status-screen.js';

export const statusCommand: CommandSpec<object> = {
  name: 'status',
  summary: 'Show the active session, who is in it, and what to do next',
  examples: ['session-guard status', 'session-guard status --json | jq -r .active.session_id'],
  run({ guard }) {
    const picture = status(guard);
    const { active, previous, problems, ...rest } = picture;
    return {
      json: {
        active: active ? sessionJson(active) : null,
        problems,
        ...rest,
        previous: previous && sessionJson(previous),
      },
      text: () => statusScreen(picture, guard.now()),
    };
  },
};
