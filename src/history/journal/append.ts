import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../lib/errors.js';
import { recordEvents } from '../../sessions/events.js';
import type { Session } from '../../sessions/session.js';
import { readBytes, replaceFile, uniqueToken } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { withAppendLock } from './append-lock.js';
import { damageReporter } from './damage.js';
import { journalAt, journalsOf } from './files.js';
import { badMessage, encodeRecords, type JournalRecord, type Mark, type Said, toSaid } from './format.js';
import { MessageIdIndex } from './message-id-index.js';
import { notePath } from './notes.js';
import { readJournal } from './reader.js';
import { hasReply, withAliases } from './replies.js';
import { SessionTimeline } from './session-timeline.js';
import type { ConversationInfo, HistoryStore, JournalFile, NewMessage } from './types.js';
import { headerFor, JournalWriter, journalPath } from './writer.js';

export interface Incoming extends Said {
  /** Set on part of the streamed message whose first fragment has the id `of`. */
  fragment?: { of: string; last?: boolean };
  /** Another id that the same message may come under. */
  twin?: string;
}

interface DatedRecord {
  at: string;
  record: JournalRecord;
}

interface Batch {
  messages: Incoming[];
  /** Each is dated like its message, so that both are filed in one journal. */
  marks?: { at: string; record: Mark }[];
  /** Each id always comes with the same time, so a recent one can only be in the active session. */
  timed?: boolean;
  /** The person has just sent a prompt. */
  prompted?: boolean;
  /** The reply that has just ended the turn, which `messages` may lack. */
  lastReply?: string;
}

/**
 * Adds the messages that the conversation lacks, durably, each to the session that was active when it was
 * said. Returns how many were new. If it throws, every earlier turn stands and it is safe to repeat.
 */
export function appendMessages(store: HistoryStore, info: ConversationInfo, messages: NewMessage[]): number {
  const checked = checkMessages(store, messages);
  return store.config.history ? appendBatch(store, info, { messages: checked }) : 0;
}

export function appendBatch(store: HistoryStore, info: ConversationInfo, batch: Batch): number {
  const { workspace } = store;
  const base = notePath(workspace, 'ledgers', info.conversation);
  return withAppendLock(`${base}.lock`, () => {
    const timeline = new SessionTimeline(workspace);
    const messageIds = new MessageIdIndex(
      workspace,
      info.conversation,
      base,
      damageReporter(store, { record: true }),
    );
    const recent =
      batch.timed && [...batch.messages, ...(batch.marks ?? [])].every(({ at }) => timeline.isPresent(at));
    messageIds.catchUp(timeline.present.session, !recent);

    const file = (entries: DatedRecord[]): number => {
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
    const lacking = messageIds.lacking(batch.messages);
    const flagged = batch.timed ? withLateFlags(lacking, batch.messages) : lacking;
    const fresh = withAliases(messageIds.replies, withoutTwins(flagged, messageIds));
    const records = fresh.flatMap((entry) =>
      'id' in entry.record ? recordsFor(entry.record, messageIds) : entry,
    );
    let added = file([...records, ...freshMarks(batch, fresh, messageIds)]);
    const { replies } = messageIds;
    if (batch.lastReply?.trim() && !hasReply(replies, batch.lastReply)) {
      const id = quickHash(`${info.conversation} reply after ${replies.last?.id}`);
      const at = store.now().toISOString();
      added += file([{ at, record: { id, at, role: 'assistant', early: true, text: batch.lastReply } }]);
    }
    if (batch.prompted) replies.promptedAfter = replies.last?.id;
    messageIds.save();
    return added;
  });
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

/** A mark for a message that turned out to be an early reply goes to that reply. */
function freshMarks({ marks = [] }: Batch, fresh: DatedRecord[], messageIds: MessageIdIndex): DatedRecord[] {
  if (marks.length === 0) return [];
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
  return [{ at: messageIds.beginningOf(fragment.of) ?? at, record }];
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

/**
 * Makes `messages` the conversation's turns in the active session (with none active, its unfiled turns), in
 * one step. What other sessions hold of it stays with them, and is not copied.
 */
export function replaceMessages(store: HistoryStore, info: ConversationInfo, messages: NewMessage[]): number {
  const checked = checkMessages(store, messages);
  if (!store.config.history) return 0;
  const { workspace } = store;
  const { conversation } = info;
  const base = notePath(workspace, 'ledgers', conversation);
  return withAppendLock(`${base}.lock`, () => {
    const { session } = new SessionTimeline(workspace).present;
    const target = journalPath(store, session, conversation);
    const files = journalsOf(workspace, conversation);
    const replaced = files.filter((file) => path.dirname(file.path) === path.dirname(target));
    const elsewhere = new Set<string>();
    for (const file of files.filter((other) => !replaced.includes(other))) {
      for (const { message } of readJournal(file)) elsewhere.add(message.id);
    }
    const kept = checked.filter(({ id }) => !elsewhere.has(id));
    for (const file of replaced) keepIfDamaged(store, file);
    const header = headerFor(replaced[0] ?? info, replaced[0]?.createdAt ?? store.now().toISOString());
    fs.rmSync(`${base}.json`, { force: true });
    replaceFile(target, encodeRecords([header, ...kept]), 0o600);
    for (const file of replaced) if (file.path !== target) fs.rmSync(file.path);
    const created = replaced.length > 0 ? [] : [{ type: 'history-created', conversation } as const];
    const saved = { type: 'history-saved', conversation, count: kept.length, reason: 'replaced' } as const;
    if (session) recordEvents(store, session, ...created, saved);
    return kept.length;
  });
}

/** The caller cannot have read the damaged bytes, so it cannot mean to drop them. */
function keepIfDamaged(store: HistoryStore, file: JournalFile): void {
  let damaged = false;
  const onDamage = (): void => {
    damaged = true;
  };
  for (const _ of readJournal(file, { onDamage })) if (damaged) break;
  if (!damaged) return;
  const copy = `${file.path}.damaged-${uniqueToken()}`;
  replaceFile(copy, readBytes(file.path) ?? '', 0o600);
  store.notify({ kind: 'warning', message: `${file.path} was damaged, and has been kept as ${copy}.` });
}

/** Serialises before anything is touched, so that a cycle or a BigInt changes nothing. */
function checkMessages(store: HistoryStore, messages: NewMessage[]): Said[] {
  if (!Array.isArray(messages)) throw badMessage('the messages are not a list');
  let plain: NewMessage[];
  try {
    plain = JSON.parse(JSON.stringify(messages));
  } catch (error) {
    throw badMessage(messageOf(error).split('\n')[0] ?? '');
  }
  const at = store.now().toISOString();
  return plain.map((message) => toSaid(message, { id: uniqueToken(), at }));
}
