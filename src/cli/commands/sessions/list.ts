import { sessionJson } from '../../../core/session.js';
import { oneLine } from '../../../core/text.js';
import { list } from '../../../guard/queries.js';
import type { CommandSpec } from '../../command.js';
import { table } from '../../output.js';

export const listCommand: CommandSpec<{ all?: boolean }> = {
  name: 'list',
  summary: 'List the sessions, oldest first',
  examples: ['session-guard list', 'session-guard list --all --json'],
  options: [{ flags: '--all', description: 'include archived sessions' }],
  run({ guard, options }) {
    const sessions = list(guard, { archived: options.all });
    const rows = (): string[][] =>
      sessions.map(({ id, status, archived, topic }) => [
        oneLine(id, 255),
        archived ? 'archived' : status,
        oneLine(topic, 50),
      ]);
    return {
      json: { sessions: options.json ? sessions.map(sessionJson) : [] },
      text: () => table(rows()) || 'There are no sessions yet. Start one with: session-start <topic>',
    };
  },
};
