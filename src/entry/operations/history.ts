// The functions of `history` that read. Those that write are in recording.ts.

import type { Message } from '../../history/journal/types.js';
import { markdownOf } from '../../history/markdown.js';
import * as queries from '../../history/queries.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { jsonText } from '../cli/terminal.js';
import { conversationsTable, hitLines, messageLines, printLive } from '../cli/views/history.js';
import { command, lazily, operation } from '../define.js';
import { argument, count, option, optional, raw, session, signal, text } from '../fields.js';

const conversation = argument('[conversation]', text, {
  description: 'its id, or a unique part of it; by default the latest',
});
const scope = { conversation: optional(text), session, raw };

export const load = operation(queries.load, { parameters: { conversation } });
export const latest = operation(queries.latest, { options: scope });
export const follow = operation(queries.follow, { options: { ...scope, signal } });

export const list = operation(queries.listConversations, {
  name: 'history list',
  summary: 'List the recorded conversations, the most recent last',
  examples: ['session-guard history list', 'session-guard history list --session login-bug --json'],
  options: { ...scope, raw: optional(raw) },
  print: (conversations) => ({ json: { conversations }, text: () => conversationsTable(conversations) }),
});

command({
  name: 'history show',
  summary: 'Print a conversation, by default the latest',
  examples: [
    'session-guard history show',
    'session-guard history show 4da7 --json',
    'session-guard history show --follow',
  ],
  fields: {
    conversation,
    follow: option('-f, --follow', 'keep printing new messages; with no id, those of any conversation'),
    session,
    raw,
  },
  async run({ guard, input: { follow, ...scope }, terminal }) {
    if (follow)
      return terminal.untilStopped((signal) =>
        printLive(queries.follow(guard, { ...scope, signal }), terminal, scope.raw),
      );
    const conversation = scope.conversation ?? queries.latestId(guard, scope);
    const messages =
      conversation === undefined ? [] : queries.exportMessages(guard, { ...scope, conversation });
    if (terminal.json) return terminal.printJsonList('messages', messages);
    if (conversation === undefined) return { text: 'Nothing has been said in a recorded conversation.' };
    await terminal.printAll(messageLines(messages, terminal.paint));
    return {};
  },
});

export const search = operation(lazily(queries.search), {
  name: 'history search',
  summary: 'Find text in the messages of every session, ignoring case',
  examples: [
    'session-guard history search rate limit',
    'session-guard history search --limit 5 --json -- --force',
  ],
  parameters: { text: argument('<text...>', text) },
  options: scope,
  fields: { limit: option('--limit <count>', 'stop after this many hits', count) },
  async run({ guard, input: { text, limit, ...scope }, terminal }) {
    const hits = take(queries.search(guard, text, scope), limit);
    if (terminal.json) return terminal.printJsonList('hits', hits);
    await terminal.printAll(hitLines(hits, terminal.paint));
    return {};
  },
});

const exportMessages = operation(lazily(queries.exportMessages), {
  name: 'history export',
  summary: "Print the workspace's messages, or one conversation's, as Markdown or JSONL",
  examples: [
    'session-guard history export > history.md',
    'session-guard history export --format jsonl | jq -r .text',
  ],
  options: { ...scope, conversation },
  fields: {
    format: option('--format <name>', 'markdown (the default) or jsonl', text, ['markdown', 'jsonl']),
  },
  async run({ guard, input: { format = 'markdown', ...scope }, terminal }) {
    if (!/^(markdown|md|jsonl)$/i.test(format))
      throw new GuardError('usage', `--format is "${oneLine(format)}", but must be markdown or jsonl.`);
    const messages = queries.exportMessages(guard, scope);
    const isJsonl = format.toLowerCase() === 'jsonl';
    if (terminal.json && !isJsonl) return terminal.printJsonList('messages', messages);
    await terminal.printAll(isJsonl ? jsonLines(messages) : markdownOf(messages));
    return {};
  },
  tool: {
    name: 'conversation',
    description: 'Reads a recorded conversation from its start, such as one that recall named.',
    exposes: ['conversation'],
    paged: 'messages',
    run: (guard, { conversation = queries.latestId(guard) }) => ({
      messages: conversation === undefined ? [] : queries.exportMessages(guard, { conversation }),
    }),
  },
});

export { exportMessages as export };

function* take<Item>(items: Iterable<Item>, limit = Infinity): Generator<Item> {
  let taken = 0;
  for (const item of items) {
    yield item;
    if (++taken === limit) return;
  }
}

function* jsonLines(messages: Iterable<Message>): Generator<string> {
  for (const message of messages) yield `${jsonText(message)}\n`;
}
