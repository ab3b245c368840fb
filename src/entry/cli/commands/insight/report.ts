import path from 'node:path';
import { reportJson } from '../../../../insight/results.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine, plural, printable } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { SINCE_OPTION } from './stats.js';

interface Options {
  out?: string;
  since?: string;
  changes?: boolean;
  conversations?: boolean;
  open?: boolean;
}

export const reportCommand: CommandSpec<Options> = {
  name: 'report',
  summary: 'Write one HTML page that shows what each agent did in each session',
  examples: [
    'session-guard report --changes --open',
    'session-guard report --since 7d --conversations --out ~/week.html',
  ],
  options: [
    { flags: '--out <file>', description: 'where to write it; by default session-report.html' },
    SINCE_OPTION,
    { flags: '--changes', description: 'include diffs, prompts and last answers, and make the file private' },
    { flags: '--conversations', description: 'include the conversations, and make the file private' },
    { flags: '--open', description: 'show it in the browser' },
  ],
  async run({ guard, options: { out, since, changes, conversations, open, json } }) {
    const { descriptorNamed, isStream } = await import('../../../../insight/report/output-stream.js');
    const { report } = await import('../../../../insight/report/write.js');
    const target = path.resolve(guard.cwd, out ?? '');
    const toStdout = descriptorNamed(target) === 1;
    if (toStdout && json)
      throw new GuardError('usage', `--json and --out ${oneLine(out ?? '')} would share one stream.`);
    if (open && isStream(target))
      throw new GuardError('usage', `--open needs a file, and --out ${oneLine(out ?? '')} is a stream.`);
    const warn = (message: string): void => guard.notify({ kind: 'warning', message });

    const written = report(guard, { out, since, changes, conversations });
    const held = [conversations && 'conversations', changes && "prompts and files' contents"].filter(Boolean);
    if (held.length > 0) warn(`The report holds ${held.join(', ')}. Read it before you share it.`);
    if (toStdout) return {};
    const opened =
      open && (await (await import('../../open-in-browser.js')).openInBrowser(written.path, guard.env));
    if (open && !opened) warn(`No browser could be started. Open ${written.path} yourself, or set BROWSER.`);
    const counts = `${plural(written.sessions, 'session')}, ${plural(written.events, 'event')}`;
    return { json: reportJson(written, opened), text: printable(`Wrote ${written.path} (${counts})`) };
  },
};
