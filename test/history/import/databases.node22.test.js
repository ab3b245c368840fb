import zlib from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import {
  contentOf,
  openclawHeader,
  openclawLine,
  STORY,
  samples,
  storyOf,
  textsOf,
} from '../../support/transcripts.js';

const sqlite = process.getBuiltinModule('node:sqlite');
if (!sqlite) throw new Error(`These tests need Node 22.15 or later, and this is ${process.version}.`);

/** A database that its program still has open, with all its rows in the write-ahead log. */
function database(box, name, schema) {
  const file = box.write(name, '');
  const db = new sqlite.DatabaseSync(file);
  onTestFinished(() => db.close());
  db.exec(`PRAGMA journal_mode = WAL; ${schema}`);
  const insert = (table, row) => {
    const columns = Object.keys(row);
    db.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`).run(
      ...Object.values(row),
    );
  };
  return { file, db, insert };
}

function openclawDatabase(box) {
  const { file, db, insert } = database(
    box,
    `${box.home}/.openclaw/agents/main/agent/openclaw-agent.sqlite`,
    `CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation TEXT);
     CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, PRIMARY KEY (session_id, seq))`,
  );
  const add = (session_id, seq, entry) => {
    const json = JSON.stringify(entry);
    insert('transcript_events', {
      session_id,
      seq,
      ...(seq % 2 ? { event_zstd: zlib.zstdCompressSync(json) } : { event_json: json }),
    });
  };
  return { file, db, add };
}

describe('on a Node with SQLite and zstd', () => {
  test("OpenClaw's database is read through compression, a rewrite and an archive, for this workspace only", async () => {
    const box = scratch();
    const { db, add } = openclawDatabase(box);
    const { lines } = samples(box.root).openclaw;
    for (const [seq, entry] of lines.entries()) add('c1', seq, entry);
    add('other', 0, openclawHeader('other', '/elsewhere'));
    add('other', 1, openclawLine('user', 'Not ours'));
    expect(await box.cli(['history', 'sync'])).toMatchObject({ code: 0, stderr: '' });
    expect(storyOf(box.guard())).toEqual(STORY);

    db.exec(
      "DELETE FROM transcript_events WHERE session_id = 'c1' AND seq > 0; INSERT INTO transcript_rewrite_watermarks VALUES ('c1', 'g2')",
    );
    add('c1', 1, lines.at(-1));
    add('c1', 2, openclawLine('user', 'After the rewrite'));
    await history.sync(box.guard());
    const frames = [contentOf({ lines }), contentOf({ lines: [openclawLine('user', 'Archived')] })].map(
      (text) => zlib.zstdCompressSync(text),
    );
    history.import(box.guard(), [box.write('c1.jsonl.deleted.2026.zst', Buffer.concat(frames))]);
    expect(storyOf(box.guard())).toEqual([...STORY, 'user After the rewrite', 'user Archived']);
  });

  test('watch notices a row that is only in the write-ahead log', async () => {
    const box = scratch();
    const { file, add } = openclawDatabase(box);
    const watcher = box.spawn('session-guard', ['watch', file]);
    await expect.poll(watcher.output, { timeout: 60_000 }).toContain('Watching');
    add('c1', 0, openclawLine('user', 'Fresh'));
    await expect.poll(() => textsOf(box.guard()), { timeout: 60_000 }).toEqual(['Fresh']);
  });

  test.each(['before', 'after'])(
    "hermes's rows are read once through a compaction, and its old file %s them adds none",
    async (when) => {
      const box = scratch();
      const { file, insert } = database(
        box,
        'state.db',
        `CREATE TABLE schema_version (version INTEGER);
       CREATE TABLE sessions (id TEXT PRIMARY KEY, cwd TEXT, parent_session_id TEXT, transcript_revision INTEGER DEFAULT 0);
       CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_calls TEXT, timestamp REAL, message_uid TEXT);
       INSERT INTO sessions (id) VALUES ('c1')`,
      );
      const { hermes } = samples();
      const importOld = () => history.import(box.guard(), [box.write('c1.jsonl', contentOf(hermes))]);
      if (when === 'before') importOld();
      for (let round = 0; round < 2; round++) {
        for (const [index, { role, content, tool_calls = null, timestamp }] of hermes.lines
          .slice(1)
          .entries()) {
          insert('messages', {
            session_id: 'c1',
            role,
            content:
              role === 'user' ? `\0json:${JSON.stringify([{ type: 'text', text: content }])}` : content,
            tool_calls: JSON.stringify(tool_calls),
            timestamp: Date.parse(timestamp) / 1000 + (when === 'after' ? round * 60 : 0),
            message_uid: `uid${index}`,
          });
        }
        await history.sync(box.guard(), [file]);
      }
      if (when === 'after') importOld();
      expect(storyOf(box.guard())).toEqual(STORY);
    },
  );

  test("OpenCode's database and its export give the same messages", async () => {
    const box = scratch();
    const { insert } = database(
      box,
      `${box.home}/.local/share/opencode/opencode.db`,
      `CREATE TABLE session (id TEXT, parent_id TEXT, directory TEXT, time_created INTEGER);
       CREATE TABLE message (id TEXT, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
       CREATE TABLE part (id TEXT, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT)`,
    );
    const { document } = samples(box.root).opencode;
    const row = ({ id, ...data }) => ({ id, session_id: 'c1', time_updated: 1, data: JSON.stringify(data) });
    insert('session', { id: 'c1', directory: box.root });
    for (const { info, parts } of document.messages) {
      insert('message', { ...row(info), time_created: info.time.created });
      for (const part of parts) insert('part', { ...row(part), message_id: info.id });
      await history.sync(box.guard());
    }
    expect(storyOf(box.guard())).toEqual(STORY);
    expect(history.import(box.guard(), [box.write('export.json', document)]).added).toBe(0);
  });

  test('another database, a broken one and broken zstd are errors', () => {
    const box = scratch();
    const { file } = database(box, 'shop.db', 'CREATE TABLE orders (id)');
    const reading = (target) => () => history.import(box.guard(), [target]);
    expect(reading(file)).toThrow(/not a conversation in a known format/);
    expect(reading(box.write('bad.db', `SQLite format 3\0${'x'.repeat(200)}`))).toThrow(
      /bad\.db cannot be read/,
    );
    expect(reading(box.write('bad.zst', Buffer.from(`28b52ffd${'ff'.repeat(20)}`, 'hex')))).toThrow(
      /cannot be decompressed/,
    );
  });
});
