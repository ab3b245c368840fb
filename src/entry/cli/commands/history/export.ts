import type { Message } from '../../../../history/journal/types.js';
import { markdownOf } from '../../../../history/markdown.js';
import type { HistoryScope } from '../../../../history/queries.js';
import { GuardError } from '../../../../lib/errors.js';
import { oneLine } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { jsonText, printAll, printJsonList, RAW_OPTION, SESSION_OPTION } from './shared.js';

export const exportCommand: CommandSpec<HistoryScope & { format?: string }> = {
  name: 'export',
  args: '[conversation]',
  summary: "Print the workspace's messages, or one conversation's, as Markdown or JSONL",
  examples: [
    'session-guard history export > history.md',
    'session-guard history export --format jsonl | jq -r .text',
  ],
  options: [
    {
      flags: '--format <name>',
      description: 'markdown (the default) or jsonl',
      choices: ['markdown', 'jsonl'],
    },
    SESSION_OPTION,
    RAW_OPTION,
  ],
  async run({ guard, args: [conversation], options: { session, raw, json, format = 'markdown' } }) {
    const name = format.toLowerCase();
    if (!['markdown', 'md', 'jsonl'].includes(name)) {
      throw new GuardError('usage', `--format is "${oneLine(format)}", but must be markdown or jsonl.`);
    }
    const { exportMessages } = await import('../../../../history/queries.js');
    const messages = exportMessages(guard, { session, raw, conversation });
    if (json && name !== 'jsonl') return printJsonList('messages', messages);
    await printAll(name === 'jsonl' ? jsonLines(messages) : markdownOf(messages));
    return {};
  },
};

function* jsonLines(messages: Iterable<Message>): Generator<string> {
  for (const message of messages) yield `${jsonText(message)}\n`;
}
