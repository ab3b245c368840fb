// Tells sinks about what `history forget` removes. A record's id depends on its text, so the ids have to be worked
// out before the journals are cleaned. They wait in each sink's cursor folder until the next flush.

import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { toJsonLines } from '../../lib/json.js';
import { parseJsonLines } from '../../lib/json-lines.js';
import {
  exists,
  listFolder,
  makeFolder,
  readTextLines,
  replaceFile,
  uniqueToken,
} from '../../workspace/files.js';
import { BLANK } from '../forgotten/rules.js';
import { listJournals } from '../journal/files.js';
import { readJournal } from '../journal/reader.js';
import { cursorFolder, type SinkContext } from './approval.js';
import { recordOf, type SinkRecord } from './record.js';

const FOLDER = 'removals';

/** Call before the journals are cleaned. `blank` gives what will be left of a text. */
export function queueRemovals(
  context: SinkContext,
  conversations: string[],
  blank: (text: string) => string,
): void {
  const folders = context.config.sinks
    .flatMap((sink) => ignoringErrors(() => cursorFolder(context, sink)) ?? [])
    .filter(exists);
  if (folders.length === 0) return;
  const removals: SinkRecord[] = [];
  for (const journal of listJournals(context.workspace)) {
    const isWhollyForgotten = conversations.includes(journal.conversation);
    for (const { message, storedText } of readJournal(journal)) {
      const left = blank(storedText);
      if (!isWhollyForgotten && left === storedText) continue;
      const record = recordOf(message, storedText);
      // If masking hid all that is being blanked, the sink never had it.
      if (isWhollyForgotten || recordOf(message, left).id !== record.id)
        removals.push({ ...record, text: BLANK.repeat(record.text.length), forgotten: true });
    }
  }
  for (const folder of removals.length > 0 ? folders : []) {
    makeFolder(path.join(folder, FOLDER));
    replaceFile(path.join(folder, FOLDER, `${uniqueToken()}.jsonl`), toJsonLines(removals), 0o600);
  }
}

/** The removals that wait in a sink's cursor folder, by the file to delete once they have been sent. */
export function queuedRemovals(folder: string): Map<string, SinkRecord[]> {
  const files = listFolder(path.join(folder, FOLDER))
    .filter(({ name }) => name.endsWith('.jsonl'))
    .map(({ name }) => path.join(folder, FOLDER, name));
  const asRecord = (object: object): SinkRecord => object as SinkRecord;
  return new Map(files.map((file) => [file, [...parseJsonLines(readTextLines(file), asRecord)]]));
}
