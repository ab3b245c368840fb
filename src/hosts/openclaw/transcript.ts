import { asString, isObject, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import {
  type Content,
  countedKey,
  type DatabaseFormat,
  note,
  objectsOf,
  type Query,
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
import { unzstd } from '../zstd.js';

export const openclaw: RecordFormat = {
  source: 'openclaw',
  timed: true,
  loose: true,
  // Trimming a transcript can take its header away.
  recognises: (record) =>
    typeof record.id === 'string' &&
    (record.type === 'session' || (record.type === 'message' && isObject(record.message))),
  read: entryTurns,
};

export const openclawDatabase: DatabaseFormat = {
  source: 'openclaw',
  timed: true,
  tables: ['transcript_events', 'transcript_rewrite_watermarks'],
  threads(query) {
    const sql = `SELECT session_id, min(seq) AS first, max(seq) AS last,
        (SELECT generation FROM transcript_rewrite_watermarks w WHERE w.session_id = e.session_id) AS generation
      FROM transcript_events e GROUP BY session_id`;
    return [...query(sql)].map(({ session_id, first, last, generation }) => {
      const id = String(session_id);
      const [header] = entries(query, id, 'seq = ?', Number(first));
      return { id, cwd: asString(header?.cwd), version: `${last} ${generation}` };
    });
  },
  *turns(query, id, readAt) {
    const [now] = query('SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = ?', id);
    const [last, generation] = readAt?.split(' ') ?? [];
    // A rewrite numbers the entries afresh.
    const after = generation === String(now?.generation ?? null) ? Number(last) : -1;
    const state: ReadState = {};
    for (const entry of entries(query, id, 'seq > ?', after)) yield* entryTurns(entry, state);
  },
};

function* entries(query: Query, id: string, condition: string, seq: number): Generator<JsonObject> {
  const sql = `SELECT * FROM transcript_events WHERE session_id = ? AND ${condition} ORDER BY seq`;
  for (const { event_json: json, event_zstd: packed } of query(sql, id, seq)) {
    const text =
      packed instanceof Uint8Array ? unzstd(packed, `An entry of conversation ${id}`).toString() : json;
    yield parseObject(String(text)) ?? { message: { content: `An entry that is not JSON: ${text}` } };
  }
}

function entryTurns(entry: JsonObject, state: ReadState): Turn[] {
  if (entry.type === 'session') {
    state.id = asString(entry.id);
    state.cwd = asString(entry.cwd);
  }
  const at = timeOf(entry.timestamp);
  const contents = contentsOf(entry);
  return turnsOf(asString(entry.id) ?? countedKey(state, at, contents), at, contents);
}

function contentsOf(entry: JsonObject): Content[] {
  if (entry.type === 'compaction' || entry.type === 'branch_summary') return [note(entry.summary)];
  const { role, content, toolName } = objectOf(entry.message);
  if (role === 'toolResult') return [toolResult(content, toolName)];
  if (role !== 'user' && role !== 'assistant') return [note(content)];
  if (!Array.isArray(content)) return [speech(role, content)];
  return objectsOf(content).map((block) => {
    if (block.type === 'thinking') return thought(block.thinking);
    return block.type === 'toolCall' ? toolCall(block.name, block.arguments) : speech(role, block);
  });
}
