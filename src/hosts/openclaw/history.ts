import { asString, type JsonObject, parseObject } from '../../lib/json.js';
import type { ClientHistory } from '../client.js';
import { ENTRY_TREE, entryTurns } from '../entry-tree.js';
import type { DatabaseFormat, Query, ReadState, RecordFormat } from '../transcript-format.js';
import { named, startingWith, type Wording } from '../wording.js';
import { unzstd } from '../zstd.js';

const openclaw: RecordFormat = { ...ENTRY_TREE, source: 'openclaw', loose: true };

const openclawDatabase: DatabaseFormat = {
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

const wording: Wording = {
  openings: startingWith(
    'A new session was started via /new or /reset',
    String.raw`Read HEARTBEAT\.md if it exists`,
    'Pre-compaction memory flush',
    String.raw`\[OpenClaw heartbeat poll\]`,
  ),
  elements: named('relevant-memories'),
  preamble: /^(?:\s*[A-Z][\w ]{0,40} \(untrusted[\w, ]{0,30}\):\n```json\n[\s\S]*?\n```)+/,
};

export const history: ClientHistory = {
  places: [{ home: '.openclaw', variable: 'OPENCLAW_STATE_DIR', folder: 'agents' }],
  records: { openclaw },
  databases: [openclawDatabase],
  wording,
  isSideRecord: (record) => 'traceSchema' in record,
};
