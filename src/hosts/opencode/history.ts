import { asString, type JsonObject, objectOf, objectsOf, parseObject } from '../../lib/json.js';
import { addCount, type Counts } from '../../lib/lists.js';
import type { ClientHistory } from '../client.js';
import type { DatabaseFormat, Query, RecordFormat, Turn } from '../transcript-format.js';
import { named, type Wording } from '../wording.js';
import { version1Turns, version2Turns } from './messages.js';

/** What `opencode export` prints, and what the guard's plugin hands to the hook. */
const opencode: RecordFormat = {
  source: 'opencode',
  timed: true,
  recognises: ({ info, messages }) => Boolean(asString(objectOf(info).id)) && Array.isArray(messages),
  read(record, state) {
    const info = objectOf(record.info);
    state.id = asString(info.id);
    state.cwd = asString(info.directory ?? objectOf(info.location).directory);
    state.parent = asString(info.parentID);
    state.label = state.parent && asString(info.agent);
    const messages = objectsOf(record.messages);
    const isVersion1 = messages.some((message) => 'info' in message);
    return withDistinctKeys(isVersion1 ? version1Turns(messages) : version2Turns(messages));
  },
};

/**
 * Someone who shares an export may replace all its ids with one word. A repeated key is then told apart by its time
 * and position, which stay the same when the export is read again.
 */
function withDistinctKeys(turns: Turn[]): Turn[] {
  const counts: Counts = new Map();
  for (const { key } of turns) addCount(counts, key);
  return turns.map((turn, position) => {
    if (counts.get(turn.key) === 1) return turn;
    const key = `${turn.key} ${turn.at} ${position}`;
    return { ...turn, key, marks: turn.marks?.map((mark) => ({ ...mark, key })) };
  });
}

/** Raised when the reader of version 1 learns to find more, so that every conversation is read again. */
const EDITION = 2;

const version1Database: DatabaseFormat = {
  source: 'opencode',
  timed: true,
  tables: ['session', 'message', 'part'],
  threads: (query, since) =>
    threadsIn(
      query,
      'session',
      `${changesIn('message')} || ' ' || ${changesIn('part')} || ' ${EDITION}'`,
      since,
    ),
  turns(query, id) {
    const messages = query('SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id', id);
    const partsOf = (row: JsonObject): JsonObject[] =>
      [...query('SELECT id, data FROM part WHERE message_id = ? ORDER BY id', String(row.id))].map(restore);
    return version1Turns([...messages].map((row) => ({ info: restore(row), parts: partsOf(row) })));
  },
};

/** `session_part` holds only the parts of a reply that is still streaming, so it is not read. */
const version2Database: DatabaseFormat = {
  source: 'opencode',
  timed: true,
  tables: ['session_v2', 'session_message'],
  threads: (query, since) => threadsIn(query, 'session_v2', changesIn('session_message'), since),
  turns: (query, id) => storedVersion2Turns(query, id),
};

/**
 * Version 2 copies version 1's conversations into tables of its own, and either version may go on using the file.
 * A copied message keeps its id but its parts lose theirs, so it is read from the original.
 */
const upgradedDatabase: DatabaseFormat = {
  ...version1Database,
  tables: [...version1Database.tables, ...version2Database.tables],
  threads(query, since) {
    const threads = new Map(version1Database.threads(query, since).map((thread) => [thread.id, thread]));
    for (const thread of version2Database.threads(query, since)) {
      threads.set(thread.id, { ...thread, version: `${threads.get(thread.id)?.version} ${thread.version}` });
    }
    return [...threads.values()];
  },
  turns: (query, id, readAt) => [
    ...version1Database.turns(query, id, readAt),
    ...storedVersion2Turns(query, id, 'id NOT IN (SELECT id FROM message)'),
  ],
};

/** SQL for a text that changes whenever one of the conversation's rows in `table` does. */
function changesIn(table: string): string {
  return `(SELECT count(*) || '@' || total(time_updated) FROM ${table} WHERE session_id = s.id)`;
}

function threadsIn(
  query: Query,
  table: string,
  changes: string,
  since = 0,
): ReturnType<DatabaseFormat['threads']> {
  const sql = `SELECT s.*, ${changes} AS changes FROM ${table} s WHERE coalesce(time_created, 0) >= ? ORDER BY time_created`;
  return [...query(sql, since)].map((row) => ({
    id: String(row.id),
    cwd: asString(row.directory),
    parent: asString(row.parent_id),
    label: row.parent_id ? asString(row.agent) : undefined,
    version: String(row.changes),
  }));
}

/** `condition` is SQL that narrows the messages. */
function storedVersion2Turns(query: Query, id: string, condition = 'true'): Turn[] {
  const sql = `SELECT id, type, data FROM session_message WHERE session_id = ? AND ${condition} ORDER BY seq`;
  return version2Turns([...query(sql, id)].map(restore));
}

/** A row's JSON, with the fields that were moved out of it into columns. */
function restore({ data, ...columns }: JsonObject): JsonObject {
  return { ...parseObject(String(data)), ...columns };
}

const wording: Wording = {
  elements: named('system-reminder'),
  refusal: /^(?:Error: )?The user rejected permission to use this [^\n]{0,60}?following feedback: /,
};

export const history: ClientHistory = {
  places: [
    { home: '.local/share', variable: 'XDG_DATA_HOME', folder: 'opencode', entries: /^opencode.*\.db$/ },
  ],
  records: { opencode },
  databases: [upgradedDatabase, version2Database, version1Database],
  wording,
  // Node 20 cannot open the database, so the plugin sends the conversation in the payload.
  live: { payloadFormat: opencode },
};
