import { shortName } from '../../agents/identity.js';
import { byConversation, readMessages } from '../../history/conversations.js';
import type { Message } from '../../history/journal/types.js';
import { damageReporter, journalsIn } from '../../history/journal.js';
import { oneLine } from '../../lib/text.js';
import type { Session } from '../../sessions/session.js';
import type { Store } from '../../workspace/store.js';
import { maskedExcerpt } from './excerpt.js';

/** A tool's output can be a whole file. `history export` is the way to have everything. */
const MOST_CHARACTERS = { speech: 20_000, other: 2000 };

export interface PageConversation {
  title: string;
  messages: { role: string; at: string; text: string }[];
}

export function conversationsOf(store: Store, session: Session): PageConversation[] {
  return [...byConversation(journalsIn(store.workspace, session)).values()].flatMap((files) => {
    const messages = Array.from(readMessages(files, damageReporter(store)), pageMessage);
    if (messages.length === 0) return [];
    const [{ conversation }] = files;
    const prompt = messages.find(({ role }) => role === 'user')?.text;
    return {
      title: [shortName(conversation), prompt && oneLine(prompt)].filter(Boolean).join(': '),
      messages,
    };
  });
}

function pageMessage({ role, kind, tool, at, state, text }: Message): PageConversation['messages'][number] {
  const shown = maskedExcerpt(text, kind ? MOST_CHARACTERS.other : MOST_CHARACTERS.speech);
  return {
    role: [kind ?? role, tool, state === 'abandoned' && '(abandoned)'].filter(Boolean).join(' '),
    at,
    text: shown,
  };
}
