import { shortName } from '../../../../agents/identity.js';
import { oneLine, plural, quoted } from '../../../../lib/text.js';
import { isBookkeeping, type SessionEvent } from '../../../../sessions/event-types.js';
import { log } from '../../../../sessions/queries.js';
import { logJson } from '../../../../sessions/results.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { table } from '../../output.js';

export const logCommand: CommandSpec<{ all?: boolean }> = {
  name: 'log',
  args: '[id]',
  summary: 'Show who joined, wrote, was redirected or refused in a session',
  examples: ['session-guard log', 'session-guard log login-bug --json'],
  options: [{ flags: '--all', description: 'also show lock waits and saves of conversations' }],
  takesSessionId: true,
  async run({ guard, args: [id], options }) {
    const result = log(guard, id);
    const { events, damagedLines } = result;
    if (damagedLines > 0) {
      guard.notify({
        kind: 'warning',
        message: `${plural(damagedLines, 'damaged line')} of the record could not be shown.`,
      });
    }
    const { firstTasks } = await import('../../../../continuity/first-tasks.js');
    return {
      json: logJson(result),
      text() {
        const taskOf = firstTasks(guard, result.session);
        const shown = events.filter((event) => options.all || !isBookkeeping(event));
        return table(shown.map((event) => row(event, taskOf))) || 'Nothing is recorded for this session.';
      },
    };
  },
};

function row(event: SessionEvent, taskOf: (agent: string) => string | undefined): string[] {
  const { at, type, agent, from, path, session, conversation, reason, count, ms } = event;
  const task = type === 'joined' && taskOf(String(agent));
  const subject = task
    ? quoted(task)
    : [from, path ?? (conversation && shortName(String(conversation))) ?? session]
        .filter(Boolean)
        .join(' -> ');
  const notes = [reason, count, ms && `${ms} ms`].filter(Boolean).join(', ');
  const cells = [localTime(at), shortName(String(agent ?? '')), type, `${subject} ${notes && `(${notes})`}`];
  return cells.map((cell) => oneLine(cell, 400));
}
