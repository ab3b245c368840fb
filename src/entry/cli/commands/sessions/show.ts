import { withSummaryJson } from '../../../../continuity/results.js';
import { oneLine, printable } from '../../../../lib/text.js';
import { show } from '../../../../sessions/queries.js';
import { showJson } from '../../../../sessions/results.js';
import type { CommandSpec } from '../../command.js';
import { table } from '../../output.js';
import { summaryText } from '../../summary-text.js';

export const showCommand: CommandSpec<object> = {
  name: 'show',
  args: '[id]',
  summary: "Show a session's summary, details and artifacts; by default the active one's",
  examples: ['session-guard show', 'session-guard show login-bug --json'],
  takesSessionId: true,
  async run({ guard, args: [id] }) {
    const result = show(guard, id);
    const { session, artifacts } = result;
    const summary = (await import('../../../../continuity/summary.js')).summaryOf(guard, session);
    const { defect } = session;
    const details = table([
      ['Session', session.id],
      ['Topic', oneLine(session.topic, 500)],
      ['Status', defect ? `unknown (metadata ${defect.kind}: ${oneLine(defect.detail)})` : session.status],
      ['Started', session.createdAt ?? 'unknown'],
      ...(session.endedAt ? [['Ended', session.endedAt]] : []),
      ['Folder', session.path],
      ['Artifacts', String(artifacts.length)],
    ]);
    return {
      json: withSummaryJson(showJson(result), summary),
      text:
        summaryText(summary) +
        printable([details, ...artifacts.map((name) => `  ${oneLine(name, 500)}`)].join('\n')),
    };
  },
};
