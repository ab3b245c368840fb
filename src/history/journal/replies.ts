// A hook can report a reply before the transcript has it, which is called an early reply. These rules match it
// with the transcript's copy, so that it is read once.
import { quickHash } from '../../workspace/paths.js';
import type { DatedRecord, JournalRecord, StoredMessage } from './format.js';

/** Identifies a text, ignoring its white space. */
interface Fingerprint {
  length: number;
  hash: string;
}

export interface ReplyState {
  /** The last message, and whether it is a reply. */
  last?: { id: string; isReply: boolean };
  /** The last reply since the last prompt. Tool calls may have followed it. */
  reply?: Fingerprint;
  /** The id of `last` at the moment when the person last sent a prompt. */
  promptedAfter?: string;
  /** Early replies that the transcript has not shown yet. */
  awaited: (Fingerprint & { id: string; at: string })[];
}

const MAX_AWAITED = 20;

function stripSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

function fingerprintOf(stripped: string): Fingerprint {
  return { length: stripped.length, hash: quickHash(stripped) };
}

function isReply({ role, kind }: StoredMessage): boolean {
  return role === 'assistant' && !kind;
}

/** Brings the state up to date with records that are in the journal. */
export function trackReplies(state: ReplyState, records: Iterable<JournalRecord>): void {
  let reply: StoredMessage | undefined;
  for (const record of records) {
    if ('alias' in record) {
      const early = state.awaited.find(({ id }) => id === record.of);
      state.awaited = state.awaited.filter((other) => other !== early);
      if (!early) continue;
      state.last = { id: early.id, isReply: true };
      [state.reply, reply] = [{ length: early.length, hash: early.hash }, undefined];
    } else if ('id' in record && !record.late && record.kind !== 'note' && record.kind !== 'thought') {
      state.last = { id: record.id, isReply: isReply(record) };
      if (isReply(record)) reply = record;
      if (record.role === 'user') {
        [state.reply, reply] = [undefined, undefined];
        state.awaited = state.awaited.filter(({ at }) => at >= record.at);
      }
      if (!record.early) continue;
      const early = { id: record.id, at: record.at, ...fingerprintOf(stripSpace(record.text)) };
      state.awaited = [...state.awaited, early].slice(-MAX_AWAITED);
    }
  }
  if (reply) state.reply = fingerprintOf(stripSpace(reply.text));
}

/**
 * Whether the journal already has this turn's reply. An identical reply from before the latest prompt does not count.
 */
export function hasReply({ last, reply, promptedAfter }: ReplyState, text: string): boolean {
  if (!reply || last?.id === promptedAfter) return false;
  // A client may report all that was said in the turn, of which the last message is only the end.
  return quickHash(last?.isReply ? stripSpace(text).slice(-reply.length) : stripSpace(text)) === reply.hash;
}

/** Swaps each message that the journal already has as an early reply for an alias, dated like that reply. */
export function withAliases(state: ReplyState, messages: StoredMessage[]): DatedRecord[] {
  const dated = messages.map((record): DatedRecord => ({ at: record.at, record }));
  let next = 0;
  for (const early of state.awaited) {
    const [from, to] = findReply(early, messages, next) ?? [next, next];
    messages.slice(from, to).forEach(({ id }, index) => {
      dated[from + index] = { at: early.at, record: { alias: id, of: early.id } };
    });
    next = to;
  }
  return dated;
}

/** A transcript may hold one reply as several blocks in a row. */
function findReply(
  early: Fingerprint & { at: string },
  messages: StoredMessage[],
  start: number,
): [number, number] | undefined {
  for (let from = start; from < messages.length; from++) {
    let joined = '';
    for (let to = from; joined.length < early.length; to++) {
      const message = messages[to];
      if (message?.role === 'user' && message.at > early.at && to === from) return undefined;
      if (!message || !isReply(message)) break;
      joined += stripSpace(message.text);
      if (joined.length === early.length && quickHash(joined) === early.hash) return [from, to + 1];
    }
  }
  return undefined;
}
