import path from 'node:path';
import { asString, type JsonObject, objectOf, objectsOf, parseObject } from '../../lib/json.js';
import type { ClientHistory } from '../client.js';
import { type Content, note, speech, thought, toolCall, toolResult } from '../message.js';
import {
  countedKey,
  type DatabaseFormat,
  type ReadState,
  type RecordFormat,
  type Thread,
  type Turn,
  timeOf,
  turnsOf,
} from '../transcript-format.js';
import { startingWith, type Wording } from '../wording.js';

const STRUCTURED = '\0json:';

const hermes: RecordFormat = {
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

const hermesDatabase: DatabaseFormat = {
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

const CARRIED_ON = /compress|branch|reset|new_session|session_switch|^(idle|daily)$/;
/** The old session is ended and the new one begun at one moment, but not always in that order. */
const HANDOVER_SECONDS = 2;

/** A subagent has a `parent_session_id`, but so has a conversation that carries another on. */
function lineageOf(row: JsonObject, sessions: Map<unknown, JsonObject>): Thread {
  const parentOf = (child: JsonObject): JsonObject => sessions.get(child.parent_session_id) ?? {};
  // A continuation has the folder of the conversation that it carries on, and the same parent if any.
  const chain = new Set([row]);
  let first = row;
  while (isContinuation(first, parentOf(first)) && !chain.has(parentOf(first))) {
    first = parentOf(first);
    chain.add(first);
  }
  return {
    cwd: [...chain].map(({ cwd }) => asString(cwd)).find(Boolean),
    parent: asString(first.parent_session_id),
    continues: first === row ? undefined : asString(row.parent_session_id),
  };
}

function isContinuation(child: JsonObject, parent: JsonObject): boolean {
  const id = asString(child.parent_session_id);
  const config = parseObject(asString(child.model_config) ?? '') ?? {};
  // These markers are inherited, so one counts only if it names this parent.
  if (!id || config._delegate_from === id) return false;
  if (config._branched_from === id || config._reset_from === id) return true;
  if (child.source === 'subagent' && parent.source !== 'subagent') return false;
  const [began, ended] = [child.started_at, parent.ended_at];
  const overlaps = typeof began === 'number' && typeof ended === 'number' && began < ended - HANDOVER_SECONDS;
  return !overlaps && CARRIED_ON.test(asString(parent.end_reason) ?? '');
}

const wording: Wording = {
  openings: startingWith(
    String.raw`\[(?:System: |SYSTEM: |IMPORTANT: Background process |ASYNC DELEGATION)`,
    String.raw`\[Your active task list was preserved across context compression\]`,
    String.raw`\[(?:STILL IN PROGRESS \u2014 |Session was just handed off from )`,
    "You've reached the maximum number of tool-calling iterations allowed",
    String.raw`Continue from the compressed conversation context above\. This marker`,
  ),
  preamble:
    /^\s*(?:\[CONTEXT (?:COMPACTION|SUMMARY)[\s\S]*?(?:--- END OF CONTEXT SUMMARY[^\n]*|$)|\[System note: [^\]]*\])/,
};

export const history: ClientHistory = {
  places: [
    { home: '.hermes', variable: 'HERMES_HOME', entries: /^state\.db$/ },
    { home: '.hermes', variable: 'HERMES_HOME', folder: 'profiles', fileName: 'state.db', depth: 1 },
  ],
  records: { hermes },
  databases: [hermesDatabase],
  wording,
};
