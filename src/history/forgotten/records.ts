import { groupBy } from '../../lib/lists.js';
import type { JournalRecord } from '../journal/format.js';
import { blank, type FindSpans, type Span, spansByFragment } from './rules.js';

/** The id of the streamed message that a record is a fragment of. */
export function streamOf(record: JournalRecord): string | undefined {
  return 'begin' in record ? record.begin : 'more' in record ? record.more : undefined;
}

/** The records with every match blanked, also one that is split over fragments of a streamed message. */
export function blankRecords(records: JournalRecord[], find: FindSpans): JournalRecord[] {
  const texts = records.filter((record) => 'text' in record);
  const found = new Map<JournalRecord, Span[] | undefined>();
  for (const fragments of groupBy(texts, (record) => streamOf(record) ?? record).values()) {
    const pieces = fragments.map(({ text }) => text);
    const spans = spansByFragment(pieces, find);
    for (const [index, record] of fragments.entries()) found.set(record, spans[index]);
  }
  return records.map((record) => {
    const spans = found.get(record);
    return spans?.length && 'text' in record ? { ...record, text: blank(record.text, spans) } : record;
  });
}
