import { expect, onTestFinished, test } from 'vitest';
import { history } from '../../../src/index.js';
import { loadSqlite } from '../../../src/workspace/sqlite.js';
import { scratch } from '../../support/scratch.js';
import { textsOf } from '../../support/transcripts.js';

test('an SQLite source is read on any supported Node, and a broken one is an error', () => {
  const box = scratch();
  const file = box.write('state.db', '');
  const database = new (loadSqlite('The test').DatabaseSync)(file, { readOnly: false });
  onTestFinished(() => database.close());
  database.exec(`PRAGMA journal_mode = WAL;
    CREATE TABLE schema_version (version INTEGER);
    CREATE TABLE sessions (id TEXT PRIMARY KEY);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT, timestamp REAL);
    INSERT INTO sessions VALUES ('c1');
    INSERT INTO messages VALUES (1, 'c1', 'user', 'Count the otters', 1772618400),
      (2, 'c1', 'user', char(0) || 'json:[{"type":"text","text":"In parts"}]', 1772618401)`);
  history.import(box.guard(), [file]);
  expect(textsOf(box.guard())).toEqual(['Count the otters', 'In parts']);
  const broken = box.write('bad.db', `SQLite format 3\0${'x'.repeat(200)}`);
  expect(() => history.import(box.guard(), [broken])).toThrow(/bad\.db cannot be read/);
});
