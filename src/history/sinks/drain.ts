import { setImmediate as nextTurn } from 'node:timers/promises';
import { acquireLock } from '../../sessions/commit/lock.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import { isMissing, makeFolder } from '../../workspace/files.js';
import { listJournals } from '../journal/files.js';
import { type Entry, readJournal } from '../journal/reader.js';
import { cursorFolder, type SinkContext } from './approval.js';
import { commandSink } from './command.js';
import { Cursor, type Journal, keyed } from './cursor.js';
import { qdrantSink } from './qdrant.js';
import { recordOf, type SinkRecord } from './record.js';

const BATCH_MESSAGES = 200;
const BATCH_CHARACTERS = 1_000_000;

interface Batch {
  records: SinkRecord[];
  /** The ids of `records`, under the journal's own spelling of each conversation. */
  receipts: { id: string; conversation: string }[];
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
    const journals = listJournals(context.workspace).map(keyed);
    const cursor = new Cursor(folder, journals);
    try {
      for (const { records, receipts, reached } of batchesOf(journals, cursor)) {
        // With nothing to send, the lock still needs a turn of the event loop to stay fresh.
        await (records.length > 0 ? deliver(records) : nextTurn());
        cursor.advance(receipts, reached);
        onSent(records.length);
      }
    } finally {
      cursor.save();
    }
  } finally {
    await lock.release();
  }
}

function* batchesOf(journals: Journal[], cursor: Cursor): Generator<Batch> {
  const empty = (): Batch => ({ records: [], receipts: [], reached: new Map() });
  let [batch, read, characters] = [empty(), 0, 0];
  for (const journal of journals) {
    const { conversation, key } = journal;
    let known: Set<string> | undefined;
    for (const { message, storedText, next } of unread(journal, cursor.offsetIn(journal))) {
      known ??= cursor.delivered(conversation);
      const record = recordOf(message, storedText);
      if (!known.has(record.id) && !batch.receipts.some(({ id }) => id === record.id)) {
        batch.records.push(record);
        batch.receipts.push({ id: record.id, conversation });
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
function* unread(journal: Journal, from: number): Generator<Entry> {
  try {
    if (from < journal.size) yield* readJournal(journal, { from, settled: true });
  } catch (error) {
    // Its session was archived a moment ago. The next flush finds it in its new place.
    if (!isMissing(error)) throw error;
  }
}
