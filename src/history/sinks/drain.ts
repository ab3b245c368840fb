import { setImmediate as nextTurn } from 'node:timers/promises';
import { acquireLock } from '../../sessions/commit/lock.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import { isMissing, makeFolder, removeFile } from '../../workspace/files.js';
import { listJournals } from '../journal/files.js';
import { type Entry, readJournal } from '../journal/reader.js';
import type { JournalFile } from '../journal/types.js';
import { cursorFolder, type SinkContext } from './approval.js';
import { commandSink } from './command.js';
import { Cursor, journalKey } from './cursor.js';
import { qdrantSink } from './qdrant.js';
import { recordOf, type SinkRecord } from './record.js';
import { queuedRemovals } from './removals.js';

const BATCH_MESSAGES = 200;
const BATCH_CHARACTERS = 1_000_000;

interface Batch {
  records: SinkRecord[];
  /** The ids of `records`, by the journal's own spelling of each conversation. */
  ids: Map<string, Set<string>>;
  /** How far each journal has been read, by its key. */
  reached: Map<string, number>;
}

/** Sends one sink all that it lacks. What was delivered before a failure stays delivered. */
export async function drain(
  context: SinkContext,
  sink: SinkConfig,
  onSent: (count: number) => void,
): Promise<void> {
  const deliver =
    sink.type === 'command' ? commandSink(context, sink.command) : qdrantSink(sink, context.env);
  const folder = cursorFolder(context, sink);
  makeFolder(folder, 0o700);
  const lock = await acquireLock(folder, () =>
    context.notify({
      kind: 'waiting',
      message: `Waiting for another process that is sending to ${sink.name}.`,
    }),
  );
  try {
    const journals = listJournals(context.workspace);
    const removals = queuedRemovals(folder);
    // A blanked message is a new record, so after a `forget` the journals are read from the start.
    const cursor = new Cursor(folder, removals.size > 0 ? [] : journals);
    let hasMoved = false;
    try {
      for (const { records, ids, reached } of batchesOf(journals, cursor)) {
        // With nothing to send, the lock still needs a turn of the event loop to stay fresh.
        await (records.length > 0 ? deliver(records) : nextTurn());
        cursor.markDelivered(ids);
        for (const [key, offset] of reached) cursor.offsets.set(key, offset);
        hasMoved ||= reached.size > 0;
        onSent(records.length);
      }
    } finally {
      if (hasMoved) cursor.save();
    }
    // Removals go last, in case a `forget` that is still running has yet to clean what was just sent.
    for (const [file, queued] of removals) {
      const conversations = new Set(queued.map(({ conversation }) => conversation));
      const delivered = new Set([...conversations].flatMap((id) => [...cursor.delivered(id)]));
      const records = queued.filter(({ id }) => delivered.has(id));
      while (records.length > 0) await deliver(records.splice(0, BATCH_MESSAGES));
      removeFile(file);
    }
  } finally {
    await lock.release();
  }
}

function* batchesOf(journals: JournalFile[], cursor: Cursor): Generator<Batch> {
  const empty = (): Batch => ({ records: [], ids: new Map(), reached: new Map() });
  let [batch, read, characters] = [empty(), 0, 0];
  for (const journal of journals) {
    const { conversation } = journal;
    const key = journalKey(journal);
    let delivered: Set<string> | undefined;
    for (const { message, storedText, next } of unread(journal, cursor.offsets.get(key) ?? 0)) {
      delivered ??= cursor.delivered(conversation);
      const record = recordOf(message, storedText);
      const batched = batch.ids.get(conversation) ?? new Set();
      if (!delivered.has(record.id) && !batched.has(record.id)) {
        batch.records.push(record);
        batch.ids.set(conversation, batched.add(record.id));
      }
      batch.reached.set(key, next);
      characters += record.text.length;
      if (++read < BATCH_MESSAGES && characters < BATCH_CHARACTERS) continue;
      yield batch;
      [batch, read, characters] = [empty(), 0, 0];
    }
  }
  yield batch;
}

/** It stops before a message that is still being streamed. */
function* unread(journal: JournalFile, from: number): Generator<Entry> {
  try {
    if (from < journal.size) yield* readJournal(journal, { from, settled: true });
  } catch (error) {
    // Its session was archived a moment ago. The next flush finds it in its new place.
    if (!isMissing(error)) throw error;
  }
}
