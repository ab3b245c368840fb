import { shortName } from '../../../../agents/identity.js';
import type { ConversationSummary } from '../../../../history/conversations.js';
import type { HistoryScope } from '../../../../history/queries.js';
import { conversationsJson } from '../../../../history/results.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { table } from '../../output.js';
import { SESSION_OPTION } from './shared.js';

export const listCommand: CommandSpec<HistoryScope> = {
  name: 'list',
  summary: 'List the recorded conversations, the most recent last',
  examples: ['session-guard history list', 'session-guard history list --session login-bug --json'],
  options: [SESSION_OPTION],
  async run({ guard, options: { session } }) {
    const { listConversations } = await import('../../../../history/queries.js');
    const conversations = listConversations(guard, { session });
    const heading = ['CONVERSATION', 'AGENT', 'LAST SPOKE', 'MESSAGES', 'SESSION', 'FIRST PROMPT'];
    return {
      json: conversationsJson(conversations),
      text: () =>
        conversations.length > 0
          ? table([heading, ...conversations.map(row)])
          : 'No conversation is recorded. To look for some, run: session-guard history sync',
    };
  },
};

function row({ conversation, agent, lastAt, messages, sessions, title }: ConversationSummary): string[] {
  const where = `${sessions.at(-1) ?? 'unfiled'}${sessions.length > 1 ? ` +${sessions.length - 1}` : ''}`;
  const cells = [
    shortName(conversation),
    agent,
    lastAt ? localTime(lastAt) : '-',
    String(messages),
    where,
    oneLine(title, 50),
  ];
  return cells.map((cell) => oneLine(cell, 200));
}
