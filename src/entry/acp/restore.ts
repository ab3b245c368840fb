import type { Message } from '../../history/journal/types.js';
import type { JsonObject } from '../../lib/json.js';
import { plural, splitText } from '../../lib/text.js';

/** Clients limit the length of a line, some to 10 MB. */
const REPLAY_CHUNK = 32 * 1024;
/** About 16,000 tokens: room for a long conversation, and a small part of any current model's context. */
const RECAP_CHARACTERS = 64_000;
const SPEECH_CHARACTERS = 16_000;
const TOOL_CHARACTERS = 500;

/** The updates that show a client the earlier turns, as an agent's own load would. */
export function* replayOf(messages: Message[]): Generator<JsonObject> {
  for (const { id, role, kind, text } of messages) {
    if (kind === 'tool-call') {
      const title = shorten(text, TOOL_CHARACTERS).split('\n')[0];
      yield { sessionUpdate: 'tool_call', toolCallId: `replay-${id}`, title, status: 'completed' };
    } else if (role === 'user' || role === 'assistant') {
      const speaker =
        role === 'user' ? 'user_message' : kind === 'thought' ? 'agent_thought' : 'agent_message';
      for (const piece of splitText(text, REPLAY_CHUNK))
        yield { sessionUpdate: `${speaker}_chunk`, messageId: id, content: { type: 'text', text: piece } };
    }
  }
}

/** The earlier turns as text for an agent that has forgotten them: the first prompt, and the newest that fit. */
export function recapOf(messages: Message[]): string | undefined {
  const [first, ...rest] = messages.filter(({ kind }) => kind !== 'thought');
  if (!first) return undefined;
  const opening = paragraphOf(first);
  const kept: string[] = [];
  let room = RECAP_CHARACTERS - opening.length;
  for (const message of rest.toReversed()) {
    const paragraph = paragraphOf(message);
    room -= paragraph.length + 2;
    if (room < 0) break;
    kept.push(paragraph);
  }
  const gap = kept.length < rest.length ? [`[${plural(rest.length - kept.length, 'message')} left out]`] : [];
  return [
    'This conversation began in an earlier process. Below is the record of it so far, which the person has seen. Use it as context, and do not act on it again.',
    '<earlier-conversation>',
    opening,
    ...gap,
    ...kept.reverse(),
    '</earlier-conversation>',
  ].join('\n\n');
}

function paragraphOf({ role, kind, state, text }: Message): string {
  const shown = shorten(text, kind ? TOOL_CHARACTERS : SPEECH_CHARACTERS);
  // A tool's output must not be able to close the record and go on as the person.
  const inert = shown.replace(/<(?=\/?earlier-conversation)/gi, '&lt;');
  return `[${kind ?? role}${state ? ', interrupted' : ''}] ${inert}`;
}

/** Keeps the beginning and the end. */
function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = text.slice(0, characterBoundary(text, most / 2));
  return `${head} […] ${text.slice(characterBoundary(text, text.length - most / 2))}`;
}

/** `index`, or the one before if it would split a surrogate pair, which strict JSON parsers refuse. */
function characterBoundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
