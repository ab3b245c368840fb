import path from 'node:path';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine, plural, printable } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { SINCE_OPTION } from './stats.js';

export const reportCommand: CommandSpec<{ out?: string; since?: string; conversations?: boolean }> = {
  name: 'report',
  summary: 'Write one HTML page that shows what each agent did in each session',
  examples: ['session-guard report', 'session-guard report --since 7d --conversations --out ~/week.html'],
  options: [
    { flags: '--out <file>', description: 'where to write it; by default session-report.html' },
    SINCE_OPTION,
    { flags: '--conversations', description: 'include the conversations, and make the file private' },
  ],
  async run({ guard, options: { out, since, conversations, json } }) {
    const { report } = await import('../../../../insight/report.js');
    const { descriptorNamed } = await import('../../../../insight/report.js');
    const toStdout = out !== undefined && descriptorNamed(path.resolve(guard.cwd, out)) === 1;
    if (toStdout && json)
      throw new GuardError('usage', `--json and --out ${oneLine(out)} would share one stream.`);
    const written = report(guard, { out, since, conversations });
    if (conversations) {
      const message = 'The report holds conversations. Read it before you share or commit it.';
      guard.notify({ kind: 'warning', message });
    }
    if (toStdout) return {};
    const counts = `${plural(written.sessions, 'session')}, ${plural(written.events, 'event')}`;
    return { json: written, text: printable(`Wrote ${written.path} (${counts})`) };
  },
};
