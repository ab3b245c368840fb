import { oneLine } from '../../../../lib/text.js';
import { archive } from '../../../../lifecycle/archive.js';
import { archiveJson } from '../../../../lifecycle/results.js';
import type { CommandSpec } from '../../command.js';

export const archiveCommand: CommandSpec<{ dryRun?: boolean }> = {
  name: 'archive',
  args: '[id...]',
  summary: 'Move finished sessions to sessions/.archive/',
  examples: ['session-guard archive --dry-run  # every finished session', 'session-guard archive login-bug'],
  options: [{ flags: '--dry-run', description: 'list what would move, and move nothing' }],
  takesSessionId: true,
  async run({ guard, args: ids, options: { dryRun = false } }) {
    const sessions = await archive(guard, { ids, dryRun });
    const lines = sessions.map(({ id }) => `${dryRun ? 'Would archive' : 'Archived'} ${oneLine(id, 255)}`);
    return {
      json: archiveJson(sessions, dryRun),
      text: lines.join('\n') || 'Nothing to archive.',
    };
  },
};
