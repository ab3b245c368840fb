// The registry's view of conversations. The bundles for tool calls are built without the clients' `history.ts`,
// and the build fails if one of them reaches this file.
import type { ClientHistory } from './client.js';
import { CLIENTS } from './registry.js';
import type { DatabaseFormat, RecordFormat } from './transcript-format.js';

export const HISTORIES: readonly ClientHistory[] = CLIENTS.flatMap(({ history }) => history ?? []);

export function historyOf(source: string): ClientHistory | undefined {
  return CLIENTS.find(({ name }) => name === source)?.history;
}

/** The first to recognise a record is the file's format. */
export const RECORD_FORMATS: Record<string, RecordFormat> = Object.fromEntries(
  HISTORIES.flatMap(({ records = {} }) => Object.entries(records)).sort(
    ([, a], [, b]) => Number(a.loose ?? false) - Number(b.loose ?? false),
  ),
);

export const DATABASE_FORMATS: DatabaseFormat[] = HISTORIES.flatMap(({ databases = [] }) => databases);

/** The clients whose conversations can be read, as a list in a sentence. */
export const SOURCE_NAMES = CLIENTS.flatMap(({ title, history }) => (history ? title : []))
  .join(', ')
  .replace(/, (?=[^,]*$)/, ' and ');

/** The source of a pattern that matches every text in which a client stores a typed command. */
export const COMMAND_MARKUP = HISTORIES.flatMap(({ wording }) => wording?.commands?.markup.source ?? []).join(
  '|',
);
