import type { DatedRecord, Mark, StoredMessage } from './format.js';
import type { MessageIdIndex } from './message-id-index.js';
import { withAliases } from './replies.js';

export interface Incoming extends StoredMessage {
  /** Set on part of the streamed message whose first fragment has the id `of`. */
  fragment?: { of: string; last?: boolean };
  /** Another id that the same message may come under. */
  twin?: string;
}

export interface Batch {
  messages: Incoming[];
  /** Each has the time of its message, so that both go to the same journal. */
  marks?: { at: string; record: Mark }[];
  /** Messages have stable timestamps, so a recent one need only be looked for in the active session. */
  timed?: boolean;
  /** The person has just sent a prompt. */
  prompted?: boolean;
  /** The reply that has just ended the turn, which `messages` may lack. */
  lastReply?: string;
}

export function withoutTurns(batch: Batch, isLeftOut: (at: string) => boolean): Batch {
  return {
    ...batch,
    messages: batch.messages.filter(({ at }) => !isLeftOut(at)),
    marks: batch.marks?.filter(({ at }) => !isLeftOut(at)),
  };
}

/** The records that `batch` adds to a conversation, given the ids that it holds already. */
export function newRecords(batch: Batch, messageIds: MessageIdIndex): DatedRecord[] {
  const lacking = messageIds.lacking(batch.messages);
  const flagged = batch.timed ? withLateFlags(lacking, batch.messages) : lacking;
  const fresh = withAliases(messageIds.state, withoutTwins(flagged, messageIds));
  const records = fresh.flatMap((entry) =>
    'id' in entry.record ? recordsFor(entry.record, messageIds) : entry,
  );
  return [...records, ...freshMarks(batch, fresh, messageIds)];
}

/** A prompt is late if the journal holds a turn that follows it, both in the transcript and in time. */
function withLateFlags(lacking: Incoming[], all: Incoming[]): Incoming[] {
  const ids = new Set(lacking.map(({ id }) => id));
  const lastKnown = all.findLastIndex(({ id }) => !ids.has(id));
  const before = new Set(all.slice(0, Math.max(0, lastKnown)));
  const isLate = (message: Incoming): boolean =>
    message.role === 'user' && before.has(message) && message.at < (all[lastKnown]?.at ?? '');
  return lacking.map((message) => (isLate(message) ? { ...message, late: true } : message));
}

/**
 * The marks that the journal lacks. One for a message that turned out to be an early reply is redirected to that reply.
 */
function freshMarks({ marks = [] }: Batch, fresh: DatedRecord[], messageIds: MessageIdIndex): DatedRecord[] {
  const aliases = new Map(
    fresh.flatMap(({ at, record }) => ('alias' in record ? [[record.alias, { at, of: record.of }]] : [])),
  );
  return messageIds
    .lacking(marks.map((mark) => ({ ...mark, id: mark.record.alias })))
    .map(({ at, record }) => {
      const early = aliases.get(record.of);
      return { at: early?.at ?? at, record: { ...record, of: early?.of ?? record.of } };
    });
}

function withoutTwins(messages: Incoming[], messageIds: MessageIdIndex): Incoming[] {
  const twins = messages.flatMap(({ twin }) => (twin ? { id: twin } : []));
  const unknown = new Set(messageIds.lacking(twins).map(({ id }) => id));
  return messages.filter(({ twin }) => !twin || unknown.has(twin));
}

function recordsFor({ fragment, twin, ...said }: Incoming, messageIds: MessageIdIndex): DatedRecord[] {
  const { id, ...rest } = said;
  const { at } = said;
  if (twin) return [said, { alias: twin, of: id }].map((record) => ({ at, record }));
  if (!fragment) return [{ at, record: said }];
  if (fragment.of === id) return [{ at, record: { begin: id, writer: '', ...rest } }];
  const record = fragment.last
    ? { end: fragment.of, piece: id, state: said.state && ('interrupted' as const) }
    : { more: fragment.of, piece: id, text: said.text };
  const { streaming } = messageIds.state;
  return [{ at: streaming?.id === fragment.of ? streaming.at : at, record }];
}
