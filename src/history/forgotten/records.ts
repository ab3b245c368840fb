import type { JournalRecord } from '../journal/format.js';
import { blank, type FindSpans, type Span, spansByFragment } from './rules.js';

/** The id of the streamed message that a record is a fragment of. */
export function streamOf(record: JournalRecord): string | undefined {
  return 'begin' in record ? record.begin : 'more' in record ? record.more : undefined;
}

/** The records with every match blanked, also one that is split over fragments of a streamed message. */
export function blankRecords(records: JournalRecord[], find: FindSpans): JournalRecord[] {
  const messages = new Map<unknown, (JournalRecord & { text: string })[]>();
  for (const record of records) {
    if (!('text' in record)) continue;
    const key = streamOf(record) ?? record;
    if (!messages.get(key)?.push(record)) messages.set(key, [record]);
  }
  const found = new Map<JournalRecord, Span[] | undefined>();
  for (const fragments of messages.values()) {
    const spans = spansByFragment(
      fragments.map(({ text }) => text),
      find,
    );
    for (const [index, record] of fragments.entries()) found.set(record, spans[index]);
  }
  return records.map((record) => {
    const spans = found.get(record);
    return spans?.length && 'text' in record ? { ...record, text: blank(record.text, spans) } : record;
  });
}
