import { GuardError, messageOf } from '../../lib/errors.js';
import { isObject, type JsonObject } from '../../lib/json.js';
import { parseJsonLine } from '../../lib/json-lines.js';
import { parseMoment } from '../../lib/time.js';
import { uniqueToken } from '../../workspace/files.js';
import { type ConversationInfo, type HistoryStore, MESSAGE_KINDS, type NewMessage, ROLES } from './types.js';

export const JOURNAL_FORMAT = 1;

export interface Header extends ConversationInfo {
  /** The file's id. */
  journal: string;
  format: number;
  createdAt: string;
}

export interface StoredMessage extends NewMessage {
  id: string;
  at: string;
  /** A reply that a hook reported before the client had written it to its transcript. */
  early?: true;
  /** A prompt that was journalled after later turns. Readers put it back in order by its time. */
  late?: true;
}

/** The first fragment of a streamed message, with the stamp of the process that streams it. */
export type FirstFragment = { begin: string; writer: string } & Omit<StoredMessage, 'id'>;

/** A second id of one message, such as the one that a transcript gives an early reply. */
export interface Alias {
  alias: string;
  of: string;
}

/**
 * A correction to the message `of`. `note`: the client wrote it. `verbatim`: do not guess its speaker from its wording.
 * `abandoned`: it was rewound, with all that was said between `from` and `until`. It has the shape of an alias, so that
 * older readers skip it.
 */
export interface Mark extends Alias {
  mark: 'note' | 'verbatim' | 'abandoned';
  from?: string;
  until?: string;
}

/** The rest of a streamed message. One copied from a transcript has a `piece` id, so that it is added once. */
export type Continuation = ({ more: string; text: string } | { end: string; state?: 'interrupted' }) & {
  piece?: string;
};

export type JournalRecord = Header | StoredMessage | FirstFragment | Continuation | Alias | Mark;

/** A record, with the time that decides which session's journal it goes to. */
export interface DatedRecord {
  at: string;
  record: JournalRecord;
}

/** The id by which a record is recognised if it is appended again. */
export function idOf(record: JournalRecord): string | undefined {
  if ('journal' in record) return undefined;
  if ('id' in record) return record.id;
  return 'begin' in record ? record.begin : 'alias' in record ? record.alias : record.piece;
}

/** Quotes are escaped inside a string, so in a line this can only be where a record begins. */
const RECORD_START = /(?=\{"(?:journal|id|begin|more|end|alias)":)|\0+/;

/** The records in a line. A whole one is saved even when a torn write or a run of NULs shares its line. */
export function decodeLine(line: string): { records: JournalRecord[]; damaged: boolean } {
  const whole = parseJsonLine(line, asRecord);
  if (whole) return { records: [whole], damaged: false };
  if (line.trim() === '') return { records: [], damaged: false };
  return {
    records: line.split(RECORD_START).flatMap((piece) => parseJsonLine(piece, asRecord) ?? []),
    damaged: true,
  };
}

function asRecord(value: JsonObject): JournalRecord | undefined {
  return isRecord(value) ? (value as unknown as JournalRecord) : undefined;
}

function isRecord(value: JsonObject): boolean {
  const has = (...keys: string[]): boolean => keys.every((key) => typeof value[key] === 'string');
  if ('journal' in value)
    return Number(value.format) > JOURNAL_FORMAT || has('journal', 'conversation', 'source');
  if ('more' in value) return has('more', 'text');
  if ('end' in value) return has('end');
  if ('alias' in value) return has('alias', 'of');
  return has('at', 'role', 'text') && ('begin' in value ? has('begin', 'writer') : has('id'));
}

/** Checks a caller's message, and keeps only the fields of the format. */
export function toStoredMessage(message: NewMessage, defaults: { id: string; at: string }): StoredMessage {
  if (!isObject(message)) throw badMessage('it is not an object');
  const { id = defaults.id, role, kind, tool, text, state } = message;
  const at = message.at === undefined ? defaults.at : parseMoment(message.at);
  if (typeof id !== 'string' || id === '') throw badMessage('its id is not text');
  if (!at) throw badMessage('its "at" is not a date and time');
  if (!ROLES.includes(role)) throw badMessage(`its role is not one of ${ROLES.join(', ')}`);
  if (kind !== undefined && !MESSAGE_KINDS.includes(kind)) {
    throw badMessage(`its kind is not one of ${MESSAGE_KINDS.join(', ')}`);
  }
  if (typeof text !== 'string') throw badMessage('its text is not a string');
  if (tool !== undefined && typeof tool !== 'string') throw badMessage('its tool is not a string');
  const ending = state === 'abandoned' ? state : 'interrupted';
  return { id, at, role, kind, tool, state: state ? ending : undefined, text };
}

function badMessage(fault: string): GuardError {
  return new GuardError('usage', `A message cannot be saved: ${fault}. Nothing was changed.`);
}

/** Validates a caller's messages before anything is written, so that a cycle or a BigInt changes nothing. */
export function checkMessages(store: HistoryStore, messages: NewMessage[]): StoredMessage[] {
  if (!Array.isArray(messages)) throw badMessage('the messages are not a list');
  let plain: NewMessage[];
  try {
    plain = JSON.parse(JSON.stringify(messages));
  } catch (error) {
    throw badMessage(messageOf(error).split('\n')[0] ?? '');
  }
  const at = store.now().toISOString();
  return plain.map((message) => toStoredMessage(message, { id: uniqueToken(), at }));
}
