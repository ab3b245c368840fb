import type { Guard } from '../../../../agents/guard.js';
import { shortName } from '../../../../agents/identity.js';
import type { Message } from '../../../../history/journal/types.js';
import { speakerOf } from '../../../../history/markdown.js';
import type { HistoryScope } from '../../../../history/queries.js';
import { oneLine, printable } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { localTime } from '../../format.js';
import { paint, printJson } from '../../output.js';
import { io } from '../../streams.js';
import { printAll, printJsonList, RAW_OPTION, SESSION_OPTION, untilStopped } from './shared.js';

/** Half a secret cannot be masked, so the last word of a streaming message is held back this long. */
const LAST_WORD_MS = 500;

export const showCommand: CommandSpec<HistoryScope & { follow?: boolean }> = {
  name: 'show',
  args: '[conversation]',
  summary: 'Print a conversation, by default the latest',
  examples: [
    'session-guard history show',
    'session-guard history show 4da7 --json',
    'session-guard history show --follow',
  ],
  options: [
    { flags: '-f, --follow', description: 'go on printing what is said; with no id, in any conversation' },
    SESSION_OPTION,
    RAW_OPTION,
  ],
  async run({ guard, args: [named], options: { session, raw, follow, json } }) {
    const scope = { session, raw, conversation: named };
    if (follow) return untilStopped((signal) => printLive(guard, { ...scope, signal }, json));
    const { exportMessages, latestId } = await import('../../../../history/queries.js');
    const conversation = named ?? latestId(guard, scope);
    if (conversation === undefined) {
      return json
        ? printJsonList('messages', [])
        : { text: 'Nothing has been said in a recorded conversation.' };
    }
    const messages = exportMessages(guard, { ...scope, conversation });
    if (json) return printJsonList('messages', messages);
    const printer = new MessagePrinter();
    function* pieces(): Generator<string> {
      for (const message of messages) yield printer.add(message);
      yield printer.finish();
    }
    await printAll(pieces());
    return { text: printer.isEmpty ? 'Nothing has been said in this conversation.' : undefined };
  },
};

async function printLive(
  guard: Guard,
  scope: HistoryScope & { signal: AbortSignal },
  json?: boolean,
): Promise<void> {
  const { follow } = await import('../../../../history/queries.js');
  const printer = new MessagePrinter();
  const print = (message: Message): void => {
    if (json) printJson(message);
    else io().stdout.write(printer.add(message));
  };
  const waiting = new Map<string, NodeJS.Timeout>();
  for await (const message of follow(guard, scope)) {
    const { id, state, text } = message;
    clearTimeout(waiting.get(id));
    waiting.delete(id);
    const whole = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1;
    const holdsBack = state === 'open' && !scope.raw && whole < text.length && /[\w-]$/.test(text.slice(-1));
    if (holdsBack) waiting.set(id, setTimeout(print, LAST_WORD_MS, message).unref());
    if (!holdsBack || whole > 0) print(holdsBack ? { ...message, text: text.slice(0, whole) } : message);
  }
}

/** Lays messages out for a terminal. When a streaming message grows, only its new text is printed. */
class MessagePrinter {
  #last?: Message;
  /** What has been printed of each open message. */
  readonly #printed = new Map<string, string>();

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
        out += `${paint('bold', oneLine(`${shortName(conversation)} (${agent})`, 300))}\n\n`;
      out += `${paint('cyan', `${localTime(message.at)}  ${oneLine(speakerOf(message))}`)}\n  `;
    }
    let same = 0;
    while (same < before.length && before[same] === text[same]) same++;
    out += printable(text.slice(same).replaceAll('\r\n', '\n')).replaceAll('\n', '\n  ');
    this.#last = message;
    if (state !== 'open') this.#printed.delete(id);
    else if (same < text.length) this.#printed.set(id, text);
    if (state === 'open') return out;
    return `${out}${state ? `\n  ${paint('yellow', `[${oneLine(state)}]`)}` : ''}\n\n`;
  }

  finish(): string {
    return this.#last?.state === 'open' ? `\n  ${paint('yellow', '[still being written]')}\n\n` : '';
  }
}
