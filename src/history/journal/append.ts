import { groupBy } from '../../lib/lists.js';
import { withLockFile } from '../../workspace/files/lock-file.js';
import { quickHash } from '../../workspace/paths.js';
import { type Forgotten, readForgotten } from '../forgotten/markers.js';
import { cachePath } from './cache.js';
import { journalAt } from './files.js';
import { checkMessages, type DatedRecord } from './format.js';
import { MessageIdIndex } from './message-id-index.js';
import { type Batch, newRecords, withoutTurns } from './new-records.js';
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
  const batch = withoutForgotten(readForgotten(store.workspace), info, given);
  return withAppendLock(store, info.conversation, (indexPath) => {
    const timeline = new SessionTimeline(store.workspace, info);
    const index = new MessageIdIndex(store, info.conversation, indexPath);
    const isRecent =
      batch.timed && [...batch.messages, ...(batch.marks ?? [])].every(({ at }) => timeline.isPresent(at));
    index.catchUp(timeline.present.session, !isRecent);

    const write = (entries: DatedRecord[]): number => {
      for (const [session, group] of groupBy(entries, ({ at }) => timeline.sessionAt(at))) {
        const writer = new JournalWriter(store, info, session, group[0].at);
        try {
          index.expectWrite(writer.path);
          writer.write(group.map(({ record }) => record));
          writer.sync();
        } finally {
          writer.close();
        }
        const written = journalAt(writer.path);
        if (written) index.read(written);
      }
      return entries.filter(({ record }) => 'role' in record).length;
    };
    let added = write(newRecords(batch, index));
    const { state } = index;
    if (batch.lastReply?.trim() && !hasReply(state, batch.lastReply)) {
      const id = quickHash(`${info.conversation} reply after ${state.last?.id}`);
      const at = store.now().toISOString();
      added += write([{ at, record: { id, at, role: 'assistant', early: true, text: batch.lastReply } }]);
    }
    if (batch.prompted) state.promptedAfter = state.last?.id;
    index.save();
    return added;
  });
}

/**
 * The lock only avoids duplicate lines, so a slow holder soon loses it: if two writers get through, readers keep
 * the first line of each id. `work` is given the path of the conversation's `MessageIdIndex`.
 */
export function withAppendLock<T>(
  { workspace }: HistoryStore,
  conversation: string,
  work: (indexPath: string) => T,
): T {
  const indexPath = cachePath(workspace, 'ledgers', conversation);
  return withLockFile(`${indexPath}.lock`, { waitMs: 60_000, staleMs: 3000 }, () => work(indexPath));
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
