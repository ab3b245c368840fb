import { sessionJson } from '../../../core/session.js';
import { printable } from '../../../core/text.js';
import { closeout } from '../../../guard/closeout.js';
import type { CommandSpec } from '../../command.js';

export const closeoutCommand: CommandSpec<{ summary?: string; archive?: boolean }> = {
  name: 'closeout',
  args: '[id]',
  summary: 'Summarise, back up and log a session, then mark it completed',
  examples: [
    'session-closeout --summary "Fixed; the flaky test is still open"',
    'session-guard closeout "$id" --archive',
  ],
  options: [
    { flags: '--summary <text>', description: "add this Markdown to the session's summary" },
    { flags: '--archive', description: 'then move the session to sessions/.archive/' },
  ],
  takesSessionId: true,
  async run({ guard, args: [id], options: { summary, archive } }) {
    const { session, ended, backup, log } = await closeout(guard, { id, summary, archive });
    const lines = ended
      ? [`Completed ${session.id}`, `Backup: ${backup}`, `Log:    ${log}`]
      : [`${session.id} had ended already. Nothing was added${summary ? ', not even the summary' : ''}.`];
    if (archive) lines.push(`Archived in ${session.path}`);
    return { json: { session: sessionJson(session), ended, backup, log }, text: printable(lines.join('\n')) };
  },
};
