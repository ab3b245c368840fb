import { addCount, type Counts } from '../../lib/counts.js';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import {
  type Content,
  type DatabaseFormat,
  marked,
  objectsOf,
  type RecordFormat,
  speech,
  type Turn,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';
import { isVersion2, version2Turns } from './transcript-v2.js';

/** Raised when the reader learns to find more, so that every conversation is read again. */
const EDITION = 2;

/** What `opencode export` prints, and what the guard's plugin hands to the hook. */
export const opencode: RecordFormat = {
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
    return withDistinctKeys(
      messages.every(isVersion2) ? version2Turns(messages) : conversationTurns(messages),
    );
  },
};

export const opencodeDatabase: DatabaseFormat = {
  source: 'opencode',
  timed: true,
  tables: ['session', 'message', 'part'],
  threads(query, since = 0) {
    const changes = (table: string): string =>
      `(SELECT count(*) || '@' || total(time_updated) FROM ${table} WHERE session_id = s.id)`;
    const sql = `SELECT s.*, ${changes('message')} || ' ' || ${changes('part')} AS changes FROM session s WHERE coalesce(time_created, 0) >= ? ORDER BY time_created`;
    return [...query(sql, since)].map((row) => ({
      id: String(row.id),
      cwd: asString(row.directory),
      parent: asString(row.parent_id),
      label: row.parent_id ? asString(row.agent) : undefined,
      version: `${row.changes} ${EDITION}`,
    }));
  },
  turns(query, id) {
    const restore = (row: JsonObject): JsonObject => ({ ...parseObject(String(row.data)), id: row.id });
    const rows = [
      ...query('SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id', id),
    ];
    const partsOf = (row: JsonObject): JsonObject[] =>
      [...query('SELECT id, data FROM part WHERE message_id = ? ORDER BY id', String(row.id))].map(restore);
    return conversationTurns(rows.map((row) => ({ info: restore(row), parts: partsOf(row) })));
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

/** Parts are edited in place while they stream, so each is taken only once it can no longer change. */
function conversationTurns(messages: JsonObject[]): Turn[] {
  const lastReply = messages.findLastIndex(({ info }) => objectOf(info).role === 'assistant');
  return messages.flatMap((message, position) => {
    const info = objectOf(message.info);
    const { created, completed } = objectOf(info.time);
    const role = info.role === 'user' ? 'user' : 'assistant';
    const finished = role === 'user' || Boolean(completed && !info.error);
    const over = finished || Boolean(info.error) || position < lastReply;
    return objectsOf(message.parts).flatMap((part, index) => {
      const ended = finished || Boolean(objectOf(part.time).end);
      const contents =
        part.type === 'tool' ? toolContents(part, over) : ended || over ? spoken(part, role, ended) : [];
      const turns = turnsOf(
        asString(part.id) ?? `${asString(info.id) ?? position} ${index}`,
        timeOf(created),
        contents,
      );
      // A compaction's summary stands in for the conversation, and is no reply to the person.
      const isSummary = role === 'assistant' && info.summary === true && part.type === 'text';
      return isSummary ? turns.map((turn) => marked(turn, 'note')) : turns;
    });
  });
}

function spoken(part: JsonObject, role: 'user' | 'assistant', ended: boolean): Content[] {
  if (part.synthetic) return [];
  if (part.type === 'subtask') {
    const command = asString(part.command)?.replace(/^\/?/, '/');
    return [speech(role, [command, asString(part.prompt)].filter(Boolean).join(' '))];
  }
  const content = part.type === 'reasoning' ? thought(part.text) : speech(role, part);
  return [ended ? content : { ...content, state: 'interrupted' }];
}

function toolContents(part: JsonObject, over: boolean): Content[] {
  const { status, input, output, error } = objectOf(part.state);
  if (status === 'pending' && !over) return [];
  return [toolCall(part.tool, input), toolResult(output ?? error, part.tool)];
}
