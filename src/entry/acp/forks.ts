// A fork's journal opens with a note that points to its source, so the turns that they share are stored once.
import { loadConversation, readMessages } from '../../history/conversations.js';
import { appendMessages } from '../../history/journal/append.js';
import { journalsOf } from '../../history/journal/files.js';
import type { ConversationInfo, HistoryStore, Message } from '../../history/journal/types.js';

/** The note's id: `fork <messages shared> <source>`. Agents cannot set ids, so they cannot forge one. */
const FORK_ID = /^fork (\d+) (.+)$/s;

export function countMessages(store: HistoryStore, conversation: string): number {
  let count = 0;
  for (const _ of readMessages(journalsOf(store.workspace, conversation))) count++;
  return count;
}

/** `messages` is undefined for a fork at one of the agent's cursors, which the journal cannot place. */
export function recordFork(
  store: HistoryStore,
  info: ConversationInfo,
  source: string,
  messages?: number,
): void {
  const text =
    messages === undefined
      ? `Forked from an earlier point of ${source}. The turns before that point are not in this record.`
      : `Forked from ${source}.`;
  const id = `fork ${messages ?? 0} ${source}`;
  appendMessages(store, info, [{ id, role: 'system', kind: 'note', text }]);
}

/** A conversation's messages, after those that it has from its sources. Undefined if it has no journal. */
export function wholeHistory(store: HistoryStore, conversation: string): Message[] | undefined {
  let part = loadConversation(store, conversation)?.messages;
  if (!part) return undefined;
  const parts = [part];
  const seen = new Set([conversation]);
  for (;;) {
    const note: Message | undefined = part.find(({ id }) => FORK_ID.test(id));
    const [, count, source]: (string | undefined)[] = FORK_ID.exec(note?.id ?? '') ?? [];
    if (!note || !source || seen.has(source)) return parts.reverse().flat();
    seen.add(source);
    // Filter by time too: if damage removed earlier turns, the count alone would let later ones in.
    part = [...readMessages(journalsOf(store.workspace, source))]
      .slice(0, Number(count))
      .filter(({ at }) => at <= note.at);
    parts.push(part);
  }
}
