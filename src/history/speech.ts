// Reads what people and agents said, without the tool calls and their output, which are most of a journal.
import { readJournal } from './journal/reader.js';
import type { JournalFile, Message } from './journal/types.js';

/** How much of a journal's end is read, step by step, while too few prompts have been found. */
const TAILS = [1024 ** 2, 8 * 1024 ** 2, Infinity];

/** One prompt and what was answered to it. */
export interface Exchange {
  at: string;
  /** Absent if the prompt is in another session's journal. */
  prompt?: string;
  /** The last thing that the agent said before the next prompt. */
  reply?: string;
  repliedAt?: string;
}

/** The exchanges in one conversation's journals, oldest first and unmasked. Rewound ones are left out. */
export function* readExchanges(files: JournalFile[], from?: number): Generator<Exchange> {
  let open: Exchange | undefined;
  for (const { role, text, at } of readSpeech(files, from)) {
    if (role === 'user') {
      if (open && !isClientCommand(open)) yield open;
      open = { at, prompt: text };
    } else open = { at, ...open, reply: text, repliedAt: at };
  }
  if (open && !isClientCommand(open)) yield open;
}

/** The last `most` exchanges. Of a long journal it reads the end, and the rest only if that holds no prompt. */
export function lastExchanges(files: JournalFile[], most: number): Exchange[] {
  let found: Exchange[] = [];
  for (const file of files.toReversed()) {
    let own: Exchange[] = [];
    for (const tail of TAILS) {
      if (tail === Infinity && [...own, ...found].some(({ prompt }) => prompt)) break;
      own = [...readExchanges([file], Math.max(0, file.size - tail))];
      if (tail >= file.size || own.length + found.length > most) break;
    }
    found = [...own, ...found];
    if (found.length > most) break;
  }
  return found.slice(-most);
}

function* readSpeech(files: JournalFile[], from?: number): Generator<Message> {
  for (const file of files) {
    for (const { message } of readJournal(file, { from, withoutTools: true })) {
      const { role, kind, state, text } = message;
      if ((role === 'user' || role === 'assistant') && !kind && state !== 'abandoned' && text.trim())
        yield message;
    }
  }
}

/** A slash command that no model answered, such as `/compact`, was addressed to the client. */
function isClientCommand({ prompt = '', reply }: Exchange): boolean {
  return reply === undefined && /^\/[\w:-]+(\s|$)/.test(prompt);
}
