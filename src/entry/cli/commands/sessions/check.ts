import { check } from '../../../../sessions/queries.js';
import { checkJson } from '../../../../sessions/results.js';
import type { CommandSpec } from '../../command.js';

export const checkCommand: CommandSpec<object> = {
  name: 'check',
  args: '<id>',
  summary: 'Exit 1 unless this is the active session or none is active',
  examples: ['session-guard check "$ACTIVE_SESSION_ID" || exit 1'],
  takesSessionId: true,
  run({ guard, args: [id = ''] }) {
    return { json: checkJson(check(guard, id)) };
  },
};
