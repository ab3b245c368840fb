import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../lib/errors.js';
import { inBatches } from '../../lib/lists.js';
import { oneLine } from '../../lib/text.js';
import { acquireLock } from '../../sessions/commit/lock.js';
import type { SinkConfig } from '../../workspace/config/sinks.js';
import { isMissing, makeFolder, removeFile } from '../../workspace/files.js';
import { listJournals } from '../journal/files.js';
import { type Entry, readJournal } from '../journal/reader.js';
import type { JournalFile } from '../journal/types.js';
import { approvalOf, cursorFolder, type SinkContext } from './approval.js';
import { commandSink } from './command.js';
import { Cursor, journalKey } from './cursor.js';
import { qdrantSink } from './qdrant.js';
import { recordOf, type SinkRecord } from './record.js';
import { queuedRemovals } from './removals.js';

const BATCH_MESSAGES = 200;
const BATCH_CHARACTERS = 1_000_000;

export interface SinkReport {
  name: string;
  /** How many messages this flush delivered. */
  sent: number;
  /** Why it stopped short. What it did not send waits for the next flush. */
  error?: string;
}

/** `watch` flushes again and again, and should tell of an outage once. */
const lastErrors = new WeakMap<SinkConfig, string | undefined>();

/**
 * Sends each enabled sink, or those of them in `names`, the messages that it lacks. A failure is a warning
 * and a line of the report, and is never thrown.
 */
export async function flushSinks(context: SinkContext, names?: string[]): Promise<SinkReport[]> {
  const sinks = context.config.sinks.filter(({ name }) => !names || names.includes(name));
  const reports = await Promise.all(sinks.map((sink) => flushSink(context, sink)));
  return reports.filter((report) => report !== undefined);
}

async function flushSink(context: SinkContext, sink: SinkConfig): Promise<SinkReport | undefined> {
  const report: SinkReport = { name: sink.name, sent: 0 };
  try {
    const approval = approvalOf(context, sink);
    if (approval === 'disabled') return undefined;
    // An approval is of one definition, so of the sinks that share a name only that one runs.
    const sameName = context.config.sinks.filter(({ name }) => name === sink.name);
    if (sink !== (sameName.find((other) => approvalOf(context, other) === 'enabled') ?? sameName[0]))
      return undefined;
    if (approval === 'changed') throw new Error('its definition has changed since a person enabled it');
    await drain(context, sink, report);
  } catch (error) {
    report.error = oneLine(messageOf(error), 400);
  }
  if (report.error && report.error !== lastErrors.get(sink)) {
    context.notify({ kind: 'warning', message: `Sink ${sink.name} is behind: ${report.error}` });
  }
  lastErrors.set(sink, report.error);
  return report;
}

interface Batch {
  records: SinkRecord[];
  /** The ids of `records`, by the journal's own spelling of each conversation. */
  ids: Map<string, Set<string>>;
  /** How far each journal has been read, by its key. */
  reached: Map<string, number>;
}

/** Sends one sink all that it lacks. What was delivered before a failure stays delivered. */
async function drain(context: SinkContext, sink: SinkConfig, report: SinkReport): Promise<void> {
  const deliver =
    sink.type === 'command' ? commandSink(context, sink.command) : qdrantSink(sink, context.env);
  const folder = cursorFolder(context, sink);
  makeFolder(folder, 0o700);
  const message = `Waiting for another process that is sending to ${sink.name}.`;
  const lock = await acquireLock(folder, () => context.notify({ kind: 'waiting', message }));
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
        report.sent += records.length;
      }
    } finally {
      if (hasMoved) cursor.save();
    }
    // Removals go last, in case a `forget` that is still running has yet to clean what was just sent.
    for (const [file, queued] of removals) {
      const conversations = new Set(queued.map(({ conversation }) => conversation));
      const delivered = new Set([...conversations].flatMap((id) => [...cursor.delivered(id)]));
      const records = queued.filter(({ id }) => delivered.has(id));
      for (const batch of inBatches(records, BATCH_MESSAGES)) await deliver(batch);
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
