import path from 'node:path';
import { descriptorNamed, isStream } from '../../insight/report/output-stream.js';
import { report as writeReport } from '../../insight/report/write.js';
import { stats as readStats } from '../../insight/stats.js';
import { GuardError } from '../../lib/errors.js';
import { named, oneLine, plural } from '../../lib/text.js';
import { statsText } from '../cli/views/stats.js';
import { operation } from '../define.js';
import { option, since } from '../fields.js';

export const stats = operation(readStats, {
  name: 'stats',
  summary: 'Count the sessions, what the guard prevented, and the bottlenecks',
  examples: ['session-guard stats --since 7d', 'session-guard stats --json | jq .duplicatesPrevented'],
  options: { since },
  print: (figures, { terminal }) => ({ json: figures, text: () => statsText(figures, terminal.paint) }),
});

export const report = operation(writeReport, {
  name: 'report',
  summary: 'Write one HTML page that shows what each agent did in each session',
  examples: [
    'session-guard report --changes --open',
    'session-guard report --since 7d --conversations --out ~/week.html',
  ],
  options: {
    out: option('--out <file>', 'where to write it; by default session-report.html'),
    since,
    changes: option('--changes', 'include diffs, prompts and last answers, and make the file private'),
    conversations: option('--conversations', 'include the conversations, and make the file private'),
  },
  fields: { open: option('--open', 'show it in the browser') },
  async run({ guard, input: { open, ...options }, terminal }) {
    const { out = '', changes, conversations } = options;
    const target = path.resolve(guard.cwd, out);
    const toStdout = descriptorNamed(target) === 1;
    if (toStdout && terminal.json)
      throw new GuardError('usage', `--json and --out ${oneLine(out)} would share one stream.`);
    if (open && isStream(target))
      throw new GuardError('usage', `--open needs a file, and --out ${oneLine(out)} is a stream.`);
    const warn = (message: string): void => guard.notify({ kind: 'warning', message });

    const written = writeReport(guard, options);
    const held = [conversations && 'conversations', changes && "prompts and files' contents"].filter(Boolean);
    if (held.length > 0) warn(`The report holds ${held.join(', ')}. Read it before you share it.`);
    if (toStdout) return {};
    const opened =
      open && (await (await import('../cli/open-in-browser.js')).openInBrowser(written.path, guard.env));
    if (open && !opened)
      warn(`No browser could be started. Open ${named(written.path)} yourself, or set BROWSER.`);
    const counts = `${plural(written.sessions, 'session')}, ${plural(written.events, 'event')}`;
    return { json: { ...written, opened }, text: `Wrote ${named(written.path)} (${counts})` };
  },
});
