import type { JsonObject } from '../lib/json.js';
import { parseMoment } from '../lib/time.js';
import { quickHash } from '../workspace/paths.js';
import type { Content } from './message.js';

/** A message as a client stored it. */
export interface Turn extends Content {
  at?: string;
  /** Names it within its conversation, in the same way on every read. */
  key: string;
  /** The key that the same message has in the program's other format. */
  twin?: string;
  /** Set on part of a streamed message. `of` is the key of its first part. */
  fragment?: { of: string; last?: boolean };
  /** What its record tells about this turn or an earlier one, beyond their texts. */
  marks?: TurnMark[];
}

/** A correction to the turn that has `key` and was said `at`. */
export interface TurnMark {
  /** `note`: the client wrote it. `verbatim`: its wording is not to be judged. `abandoned`: it was rewound. */
  mark: 'note' | 'verbatim' | 'abandoned';
  /** For `abandoned`: when the rewind happened. */
  until?: string;
  key: string;
  at?: string;
}

/** The conversation that the records being read belong to. */
export interface Thread {
  /** The source's own ids. */
  id?: string;
  parent?: string;
  /** The conversation that this one carries on. */
  continues?: string;
  /** What the source calls a subagent. */
  label?: string;
  cwd?: string;
  /** SHA-256 of the folder that it ran in, where a source gives only that. */
  cwdHash?: string;
  /** It went through the guard's ACP proxy, which has recorded it already. */
  relayed?: boolean;
}

/** What a format carries from one record to the next. It is saved in the cursor. */
export interface ReadState extends Thread {
  /** For sources without ids: the last record's time or turn id, and how many records in a row have had it. */
  stretch?: string;
  count?: number;
  /** The message being streamed. */
  open?: { key: string; kind: string };
  replaying?: boolean;
  /** In a `family` of formats: the source under which the conversation is recorded. */
  source?: string;
}

/** A file of JSON objects: one a line, or a single document. */
export interface RecordFormat {
  source: string;
  /** Whether a turn has the same time on every read. */
  timed: boolean;
  /** Raised when the reader learns to find more, so that what an earlier edition read is read again. */
  edition?: number;
  recognises(record: JsonObject, file?: string): boolean;
  /** Set on formats that have one reader, and so cannot be told apart by their records. */
  family?: string;
  /** Set if `recognises` could also match another client's record, so that stricter formats are tried first. */
  loose?: boolean;
  /** Updates `state`, and returns the turns in the record. It must not throw, whatever the record holds. */
  read(record: JsonObject, state: ReadState, file: string): Turn[];
  /** Turns that `state` holds back for a later record to settle. They are recorded if the file ends first. */
  held?(state: ReadState): Turn[];
}

export type Query = (sql: string, ...values: (string | number)[]) => Iterable<JsonObject>;

export interface DatabaseFormat {
  source: string;
  timed: boolean;
  tables: string[];
  /** `version` changes whenever the conversation does. Those begun before `since`, in milliseconds, may be left out. */
  threads(query: Query, since?: number): (Thread & { id: string; version: string })[];
  /** `readAt` is the version that was last read in full. Turns from before it may be left out. */
  turns(query: Query, id: string, readAt: string | undefined): Iterable<Turn>;
}

export function timeOf(value: unknown): string | undefined {
  const isUsual = typeof value === 'string' && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(value);
  return isUsual && !Number.isNaN(Date.parse(value)) ? value : parseMoment(value);
}

export function marked(turn: Turn, mark: 'note' | 'verbatim'): Turn {
  return { ...turn, marks: [{ mark, key: turn.key, at: turn.at }] };
}

/** Numbers the contents of one record under its key. */
export function turnsOf(key: string, at: string | undefined, contents: Content[]): Turn[] {
  return contents.map((content, index) => ({ ...content, key: `${key} ${index}`, at }));
}

/**
 * A key for a record that has no id. Identical messages with the same timestamp or turn id (`stretch`) get different
 * keys.
 */
export function countedKey(state: ReadState, stretch: string | undefined, contents: Content[]): string {
  state.count = stretch === state.stretch ? (state.count ?? 0) + 1 : 1;
  state.stretch = stretch;
  return `${stretch} ${state.count} ${quickHash(contents.map(({ text }) => text).join('\n'))}`;
}

/** The id of a conversation whose transcript is named after it. */
export function uuidInPath(file: string): string | undefined {
  return /([\da-f-]{36})\.jsonl$/.exec(file)?.[1];
}
