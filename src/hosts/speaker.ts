import { type Content, note, speech } from './message.js';
import type { TypedText, Wording } from './wording.js';

export const byClient = note;

/**
 * Splits a message, as a client stored it, by who wrote what. Undefined if it needs no change.
 * The first part takes the message's place, and any other follows it.
 */
export function judgeSpeaker(wording: Wording, message: Content): Content[] | undefined {
  if (message.kind === 'tool-result') {
    const reason = reasonForRefusal(wording, message.text);
    return reason ? [message, speech('user', reason)] : undefined;
  }
  if (message.role !== 'user' || message.kind) return undefined;
  const { typed, added } = separate(wording, message.text);
  if (typed === message.text) return undefined;
  if (typed.trim() === '') return [note(message.text)];
  return [speech('user', typed.trim()), ...(added.trim() ? [note(added.trim())] : [])];
}

/** Whether a person typed any of a text that a client stored as theirs. */
export function hasTypedText(wording: Wording, text: string): boolean {
  return text.trim() !== '' && judgeSpeaker(wording, speech('user', text))?.[0]?.kind !== 'note';
}

function reasonForRefusal({ refusal, afterRefusal }: Wording, result: string): string | undefined {
  const lead = refusal?.exec(result)?.[0];
  if (!lead) return undefined;
  const rest = result.slice(lead.length);
  return rest.slice(0, afterRefusal?.exec(rest)?.index).trim();
}

function separate(wording: Wording, text: string): TypedText {
  if (wording.openings?.test(text)) return { typed: '', added: text };
  const command = wording.commands?.read(text);
  if (command) return command;
  const preamble = wording.preamble?.exec(text)?.[0] ?? '';
  const before = text.slice(0, endOfElements(wording, text, preamble.length));
  const rest = text.slice(before.length);
  const [from, to] = findSection(wording, rest) ?? [startOfLastElements(wording, rest), rest.length];
  const typed = rest.slice(0, from) + rest.slice(to);
  const added = [before, rest.slice(from, to)].filter(Boolean).join('\n');
  const wrapped = before ? wording.commands?.read(typed) : undefined;
  return wrapped ? { typed: wrapped.typed, added: added + wrapped.added } : { typed, added };
}

/** Where the client's elements that begin at `start` end. An unclosed tag is one that a person mentions. */
function endOfElements({ elements }: Wording, text: string, start: number): number {
  const opening = /\s*<([\w-]+)(?:\s[^<>]*)?>/y;
  for (let end = start; ; ) {
    opening.lastIndex = end;
    const name = opening.exec(text)?.[1];
    const closing = name && elements?.test(name) ? text.indexOf(`</${name}>`, opening.lastIndex) : -1;
    if (closing < 0) return end;
    end = closing + `</${name}>`.length;
  }
}

/** Reminders are the only elements that clients append. Any other after a person's words was pasted by them. */
function startOfLastElements({ elements }: Wording, text: string): number {
  let start = text.length;
  while (elements?.test('system-reminder') && text.slice(0, start).trimEnd().endsWith('</system-reminder>')) {
    const opening = text.lastIndexOf('\n<system-reminder>', start - 1);
    if (opening < 0) break;
    start = opening;
  }
  return start;
}

function findSection({ section }: Wording, text: string): [number, number] | undefined {
  if (!section) return undefined;
  const [first, last] = section;
  const from = `\n${text}\n`.indexOf(`\n${first}\n`);
  if (from < 0) return undefined;
  // The last line is sought from the end, because a quoted file may hold it too.
  const end = text.lastIndexOf(`\n${last}`);
  return [from, end > from ? end + last.length + 1 : text.length];
}
