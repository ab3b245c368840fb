import type { Guard } from '../../agents/guard.js';
import { shortName } from '../../agents/identity.js';
import { byConversation, readMessages } from '../../history/conversations.js';
import { damageReporter } from '../../history/journal/damage.js';
import { journalsIn } from '../../history/journal/files.js';
import type { JournalFile } from '../../history/journal/types.js';
import { readable } from '../../history/sharing.js';
import { maskSecrets } from '../../lib/secrets.js';
import { oneLine } from '../../lib/text.js';
import { orWarn } from '../../sessions/tolerant-reads.js';
import type { SessionRecord } from '../period.js';
import { type Allowance, maskedExcerpt } from './allowance.js';

/** A tool's output can be a whole file. `history export` is the way to have everything. */
const MAX_CHARACTERS = { speech: 20_000, other: 2000 };
const TITLE_WIDTH = 160;

export interface PageConversation {
  id: string;
  /** The name of its agent's lane, if it has one. */
  agent: string;
  parent?: string;
  /** The start of its first prompt. */
  title: string;
  at: string;
  messages: { role: string; at: string; text: string }[];
  /** How many later messages the page has no room for. */
  omittedMessages: number;
}

export function conversationsOf(
  guard: Guard,
  { session, tally }: SessionRecord,
  allowance: Allowance,
): PageConversation[] {
  const journals = orWarn(guard, session, () => readable(guard, journalsIn(guard.workspace, session))) ?? [];
  return [...byConversation(journals).values()].flatMap((files) => {
    const transcript = orWarn(guard, session, () => readTranscript(guard, files, allowance));
    if (!transcript?.at) return [];
    const [{ conversation, agent = '', parent }] = files;
    // Under `exec` and the ACP proxy an agent goes by a name of its own, which its journal's header has.
    const id = !tally.agents.has(conversation) && tally.agents.has(agent) ? agent : conversation;
    return { id: conversation, agent: shortName(id), parent: parent && shortName(parent), ...transcript };
  });
}

type Transcript = Omit<PageConversation, 'id' | 'agent' | 'parent'>;

function readTranscript(guard: Guard, files: JournalFile[], allowance: Allowance): Transcript {
  const transcript: Transcript = { title: '', at: '', messages: [], omittedMessages: 0 };
  for (const { role, kind, tool, at, state, text } of readMessages(files, damageReporter(guard))) {
    transcript.at ||= at;
    if (role === 'user' && !kind) transcript.title ||= oneLine(maskSecrets(text), TITLE_WIDTH);
    if (allowance.isSpent) transcript.omittedMessages++;
    else
      transcript.messages.push({
        role: [kind ?? role, tool, state === 'abandoned' && '(abandoned)'].filter(Boolean).join(' '),
        at,
        text: allowance.spend(maskedExcerpt(text, kind ? MAX_CHARACTERS.other : MAX_CHARACTERS.speech)),
      });
  }
  return transcript;
}
