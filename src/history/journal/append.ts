import type { Session } from '../../sessions/session.js';
import { quickHash } from '../../workspace/paths.js';
import { type Forgotten, readForgotten } from '../forgotten/markers.js';
import { cachePath } from './cache.js';
import { damageReporter } from './damage.js';
import { journalAt, withAppendLock } from './files.js';
import type { JournalRecord } from './format.js';
import { checkMessages } from './format.js';
import { MessageIdIndex } from './message-id-index.js';
import { type Batch, type DatedRecord, newRecords, withoutTurns } from './new-records.js';
import { hasReply } from './replies.js';
import { SessionTimeline } from './session-timeline.js';
import type { ConversationInfo, HistoryStore, NewMessage } from './types.js';
import { JournalWriter } from './writer.js';

/**
 * Adds the messages that the conversation lacks, durably, each to the session that was active when it was
 * said. Returns how many were new. If it throws, every earlier turn stands and it is safe to repeat.
 */
export function appendMessages(store: HistoryStore, info: ConversationInfo, messages: NewMessage[]): number {
  const checked = checkMessages(store, messages);
  return store.config.history ? appendBatch(store, info, { messages: checked }) : 0;
}

export function appendBatch(store: HistoryStore, info: ConversationInfo, given: Batch): number {
  const { workspace } = store;
  const batch = withoutForgotten(readForgotten(workspace), info, given);
  const base = cachePath(workspace, 'ledgers', info.conversation);
  return withAppendLock(`${base}.lock`, () => {
    const timeline = new SessionTimeline(workspace, info);
    const messageIds = new MessageIdIndex(
      workspace,
      info.conversation,
      base,
      damageReporter(store, { record: true }),
    );
    const recent =
      batch.timed && [...batch.messages, ...(batch.marks ?? [])].every(({ at }) => timeline.isPresent(at));
    messageIds.catchUp(timeline.present.session, !recent);

    const write = (entries: DatedRecord[]): number => {
      for (const [session, { at, records }] of bySession(timeline, entries)) {
        const writer = new JournalWriter(store, info, session, at);
        try {
          messageIds.expectWrite(writer.path);
          writer.write(records);
          writer.sync();
        } finally {
          writer.close();
        }
        const written = journalAt(writer.path);
        if (written) messageIds.read(written);
      }
      return entries.filter(({ record }) => 'role' in record).length;
    };
    let added = write(newRecords(batch, messageIds));
    const { replies } = messageIds;
    if (batch.lastReply?.trim() && !hasReply(replies, batch.lastReply)) {
      const id = quickHash(`${info.conversation} reply after ${replies.last?.id}`);
      const at = store.now().toISOString();
      added += write([{ at, record: { id, at, role: 'assistant', early: true, text: batch.lastReply } }]);
    }
    if (batch.prompted) replies.promptedAfter = replies.last?.id;
    messageIds.save();
    return added;
  });
}

/** Blanked here as well as by the writer, so that a reply is compared with the journal as the journal holds it. */
function withoutForgotten(forgotten: Forgotten, info: ConversationInfo, batch: Batch): Batch {
  const until = forgotten.forgottenAt(info) ?? '';
  // A turn with no time of its own may be one of the forgotten ones.
  if (until && batch.timed === false) return { messages: [] };
  const kept = withoutTurns(batch, (at) => at <= until);
  return {
    ...kept,
    messages: kept.messages.map((message) => ({ ...message, text: forgotten.blank(message.text) })),
    lastReply: batch.lastReply && forgotten.blank(batch.lastReply),
  };
}

function bySession(
  timeline: SessionTimeline,
  entries: DatedRecord[],
): Map<Session | undefined, { at: string; records: JournalRecord[] }> {
  const groups = new Map<Session | undefined, { at: string; records: JournalRecord[] }>();
  for (const { at, record } of entries) {
    const session = timeline.sessionAt(at);
    const group = groups.get(session) ?? { at, records: [] };
    groups.set(session, group);
    group.records.push(record);
  }
  return groups;
}
