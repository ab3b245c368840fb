import { withSummaryJson } from '../../../../continuity/results.js';
import { printable } from '../../../../lib/text.js';
import { closeout } from '../../../../lifecycle/closeout.js';
import { closeoutJson } from '../../../../lifecycle/results.js';
import type { CommandSpec } from '../../command.js';
import { confirm } from '../../prompt.js';
import { summaryText } from '../../summary-text.js';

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
  async run({ guard, args: [id], options: { summary, archive }, interactive }) {
    const approveAbsent = interactive ? askToEndWithout : undefined;
    const result = await closeout(guard, { id, summary, archive, approveAbsent });
    const { session, ended, backup, log } = result;
    const lines = ended
      ? [`Completed ${session.id}`, `Backup: ${backup ?? 'none'}`, `Log:    ${log}`]
      : [`${session.id} had ended already. Nothing was added${summary ? ', not even the summary' : ''}.`];
    if (archive) lines.push(`Archived in ${session.path}`);
    const work = (await import('../../../../continuity/summary.js')).summaryOf(guard, session);
    return {
      json: withSummaryJson(closeoutJson(result), work),
      text: (ended ? summaryText(work) : '') + printable(lines.join('\n')),
    };
  },
};

function askToEndWithout(missing: string): Promise<boolean> {
  return confirm(printable(`${missing}\nEnd it, and leave them out of its backup and summary?`));
}
