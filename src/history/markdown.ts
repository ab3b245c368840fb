import { markdownText, printable } from '../lib/text.js';
import type { Message } from './journal/types.js';

/** Who spoke and how, such as `assistant (tool-call Write)`. */
export function speakerOf({ role, kind, tool }: Message): string {
  return kind ? `${role} (${[kind, tool].filter(Boolean).join(' ')})` : role;
}

/** A section for each conversation. What was said is fenced, so that none of it is taken for Markdown or HTML. */
export function* markdownOf(messages: Iterable<Message>): Generator<string> {
  let conversation: string | undefined;
  for (const message of messages) {
    if (message.conversation !== conversation) {
      conversation = message.conversation;
      const origin = message.parent ? `, started by ${markdownText(message.parent)}` : '';
      yield `# ${markdownText(conversation)}\n\nAgent: ${markdownText(message.agent)}${origin}\n\n`;
    }
    const heading = [speakerOf(message), message.at, message.session ?? 'unfiled', message.state];
    const text = printable(message.text.replaceAll('\r\n', '\n')).replace(/\n$/, '');
    const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const fence = '`'.repeat(longest + 1);
    yield `## ${markdownText(heading.filter(Boolean).join(', '), 400)}\n\n${fence}text\n${text}\n${fence}\n\n`;
  }
}
