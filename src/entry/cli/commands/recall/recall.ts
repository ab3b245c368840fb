import { shortName } from '../../../../agents/identity.js';
import { ROLES } from '../../../../history/journal/types.js';
import { named, oneLine } from '../../../../lib/text.js';
import { RESULTS_HEADING } from '../../../../recall/heading.js';
import type { RecallOptions } from '../../../../recall/recall.js';
import type { RecallHit } from '../../../../recall/types.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { paint } from '../../output.js';
import { SESSION_OPTION } from '../history/shared.js';

export const recallCommand: CommandSpec<Omit<RecallOptions, 'limit'> & { limit?: string }> = {
  name: 'recall',
  args: '<words...>',
  summary: 'Answer a question from past conversations, summaries and notes',
  examples: [
    'session-guard recall what did we decide about retries',
    'session-guard recall ECONNRESET --role tool --since 7d --json',
  ],
  options: [
    { flags: '--since <when>', description: 'only since a date, or a duration ago such as 7d' },
    SESSION_OPTION,
    { flags: '--agent <name>', description: "only a client's conversations, by its name, or one agent's" },
    { flags: '--role <role>', description: `only messages of one role: ${ROLES.join(', ')}`, choices: ROLES },
    { flags: '--limit <count>', description: 'give this many hits (default: 10)' },
  ],
  async run({ guard, args, options: { since, session, agent, role, limit } }) {
    const { recall } = await import('../../../../recall/recall.js');
    const count = limit === undefined ? undefined : Number(limit);
    const result = await recall(guard, args.join(' '), { since, session, agent, role, limit: count });
    return { json: result, text: () => screen(result.hits) };
  },
};

function screen(hits: RecallHit[]): string {
  if (hits.length === 0) return 'Nothing in the history matches those words.';
  const more = hits.some(({ conversation }) => conversation)
    ? ['Read a conversation with: session-guard history show <id>']
    : [];
  return [RESULTS_HEADING, ...hits.map(lines), ...more].join('\n\n');
}

function lines({ kind, session, conversation, at, role, path, excerpt }: RecallHit): string {
  const place =
    conversation === null
      ? [kind, path ?? '']
      : [role ?? kind, shortName(conversation), session ?? 'unfiled'];
  return `${paint('cyan', [localTime(at), ...place.map((cell) => named(oneLine(cell, 400)))].join('  '))}\n> ${excerpt}`;
}
