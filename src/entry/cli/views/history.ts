import { shortName } from '../../../agents/identity.js';
import type { ConversationSummary } from '../../../history/conversations.js';
import type { Message } from '../../../history/journal/types.js';
import { speakerOf } from '../../../history/markdown.js';
import type { SearchHit } from '../../../history/queries.js';
import type { SyncReport } from '../../../history/sync.js';
import { oneLine, plural, printable } from '../../../lib/text.js';
import type { Paint, Terminal } from '../terminal.js';
import { localTime, table } from './layout.js';

/** Half a secret cannot be masked, so the last word of a streaming message is held back this long. */
const LAST_WORD_MS = 500;

export function syncText({ files, added, conversations }: SyncReport): string {
  const gain =
    added > 0
      ? `${plural(added, 'new message')} in ${plural(conversations.length, 'conversation')}`
      : 'nothing new';
  return `Read ${plural(files, 'file')}: ${gain}.`;
}

export function conversationsTable(conversations: ConversationSummary[]): string {
  if (conversations.length === 0)
    return 'No conversation is recorded. To look for some, run: session-guard history sync';
  const heading = ['CONVERSATION', 'AGENT', 'LAST SPOKE', 'MESSAGES', 'SESSION', 'FIRST PROMPT'];
  return table([heading, ...conversations.map(row)]);
}

function row({ conversation, agent, lastAt, messages, sessions, title }: ConversationSummary): string[] {
  const where = `${sessions.at(-1) ?? 'unfiled'}${sessions.length > 1 ? ` +${sessions.length - 1}` : ''}`;
  const lastSpoke = lastAt ? localTime(lastAt) : '-';
  const cells = [shortName(conversation), agent, lastSpoke, String(messages), where, oneLine(title, 50)];
  return cells.map((cell) => oneLine(cell, 200));
}

export function* hitLines(hits: Iterable<SearchHit>, paint: Paint): Generator<string> {
  let isEmpty = true;
  for (const { at, session, agent, conversation, role, excerpt } of hits) {
    const place = [session ?? 'unfiled', agent, shortName(conversation)].map((cell) => oneLine(cell, 200));
    yield `${paint('cyan', [localTime(at), ...place].join('  '))}\n  ${oneLine(role)}: ${excerpt}\n`;
    isEmpty = false;
  }
  if (isEmpty) yield 'No message holds that text.\n';
}

export function* messageLines(messages: Iterable<Message>, paint: Paint): Generator<string> {
  const printer = new MessagePrinter(paint);
  for (const message of messages) yield printer.add(message);
  yield printer.isEmpty ? 'Nothing has been said in this conversation.\n' : printer.finish();
}

export async function printLive(
  messages: AsyncIterable<Message>,
  terminal: Terminal,
  raw = false,
): Promise<void> {
  const printer = new MessagePrinter(terminal.paint);
  const print = (message: Message): void => {
    if (terminal.json) terminal.printJson(message);
    else terminal.write(printer.add(message));
  };
  const waiting = new Map<string, NodeJS.Timeout>();
  for await (const message of messages) {
    const { id, state, text } = message;
    clearTimeout(waiting.get(id));
    waiting.delete(id);
    const whole = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1;
    const holdsBack = state === 'open' && !raw && whole < text.length && /[\w-]$/.test(text.slice(-1));
    if (holdsBack) waiting.set(id, setTimeout(print, LAST_WORD_MS, message).unref());
    if (!holdsBack || whole > 0) print(holdsBack ? { ...message, text: text.slice(0, whole) } : message);
  }
}

/** Lays messages out for a terminal. When a streaming message grows, only its new text is printed. */
class MessagePrinter {
  readonly #paint: Paint;
  #last?: Message;
  /** What has been printed of each open message. */
  readonly #printed = new Map<string, string>();

  constructor(paint: Paint) {
    this.#paint = paint;
  }

  get isEmpty(): boolean {
    return this.#last === undefined;
  }

  add(message: Message): string {
    const { id, conversation, agent, state, text } = message;
    const before = this.#printed.get(id) ?? '';
    let out = '';
    if (this.#last?.id !== id || this.#last.conversation !== conversation) {
      out += this.finish();
      if (this.#last?.conversation !== conversation)
        out += `${this.#paint('bold', oneLine(`${shortName(conversation)} (${agent})`, 300))}\n\n`;
      out += `${this.#paint('cyan', `${localTime(message.at)}  ${oneLine(speakerOf(message))}`)}\n  `;
    }
    let same = 0;
    while (same < before.length && before[same] === text[same]) same++;
    out += printable(text.slice(same).replaceAll('\r\n', '\n')).replaceAll('\n', '\n  ');
    this.#last = message;
    if (state !== 'open') this.#printed.delete(id);
    else if (same < text.length) this.#printed.set(id, text);
    if (state === 'open') return out;
    return `${out}${state ? `\n  ${this.#paint('yellow', `[${oneLine(state)}]`)}` : ''}\n\n`;
  }

  finish(): string {
    return this.#last?.state === 'open' ? `\n  ${this.#paint('yellow', '[still being written]')}\n\n` : '';
  }
}
