import path from 'node:path';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import {
  type Content,
  countedKey,
  type DatabaseFormat,
  note,
  objectsOf,
  type ReadState,
  type RecordFormat,
  speech,
  type Turn,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';
import { lineageOf } from './lineage.js';

const STRUCTURED = '\0json:';

export const hermes: RecordFormat = {
  source: 'hermes',
  timed: true,
  loose: true,
  recognises: (record) =>
    record.role === 'session_meta' ||
    (typeof record.role === 'string' && 'content' in record && 'timestamp' in record),
  read(record, state, file) {
    state.id ??= /^\d{8}_\d{6}_\w+/.exec(path.basename(file))?.[0];
    return messageTurns(record, state);
  },
};

export const hermesDatabase: DatabaseFormat = {
  source: 'hermes',
  // Compaction inserts old messages again, and their times may not survive it.
  timed: false,
  tables: ['sessions', 'messages', 'schema_version'],
  threads(query) {
    const sql = 'SELECT s.*, (SELECT max(id) FROM messages WHERE session_id = s.id) AS last FROM sessions s';
    const sessions = new Map([...query(sql)].map((row) => [row.id, row]));
    return [...sessions.values()].map((row) => ({
      id: String(row.id),
      ...lineageOf(row, sessions),
      version: `${row.last} ${row.transcript_revision}`,
    }));
  },
  *turns(query, id) {
    // Read as text, structured content would end at its leading NUL on some versions of Node.
    const sql = 'SELECT *, CAST(content AS BLOB) AS bytes FROM messages WHERE session_id = ? ORDER BY id';
    const state: ReadState = {};
    for (const row of query(sql, id)) {
      const text = row.bytes instanceof Uint8Array ? Buffer.from(row.bytes).toString() : '';
      const content = text.startsWith(STRUCTURED)
        ? (parseValue(text.slice(STRUCTURED.length)) ?? text)
        : text;
      yield* messageTurns({ ...row, content, tool_calls: parseValue(row.tool_calls) }, state);
    }
  },
};

function parseValue(json: unknown): unknown {
  return parseObject(`{"value":${json}}`)?.value;
}

function messageTurns(message: JsonObject, state: ReadState): Turn[] {
  const at = timeOf(message.timestamp);
  const contents = contentsOf(message);
  // Row ids change when a conversation is compacted, so they make no key. The old files have no ids at all.
  const turns = turnsOf(countedKey(state, at, contents), at, contents);
  const uid = asString(message.message_uid);
  return uid ? turns.map((turn, index) => ({ ...turn, key: `${uid} ${index}`, twin: turn.key })) : turns;
}

function contentsOf({ role, content, reasoning, tool_calls, tool_name }: JsonObject): Content[] {
  if (role === 'tool') return [toolResult(content, tool_name)];
  if (role !== 'user' && role !== 'assistant') return role === 'system' ? [] : [note(content)];
  const calls = objectsOf(tool_calls).map((call) => objectOf(call.function));
  return [
    thought(reasoning),
    speech(role, content),
    ...calls.map((call) => toolCall(call.name, call.arguments)),
  ];
}
