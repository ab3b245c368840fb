import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { TranscriptImporter } from '../../../src/history/import/importer.js';
import { history } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';
import { textsOf } from '../../support/transcripts.js';

const { DatabaseSync } = process.getBuiltinModule('node:sqlite');

function hermesDatabase(box, name) {
  const file = box.write(`${box.home}/.hermes/${name}`, '');
  const db = new DatabaseSync(file);
  onTestFinished(() => db.close());
  db.exec(`PRAGMA journal_mode = WAL; CREATE TABLE schema_version (version INTEGER);
    CREATE TABLE sessions (id TEXT, cwd TEXT, parent_session_id TEXT, started_at REAL, ended_at REAL, end_reason TEXT, model_config TEXT);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT, timestamp REAL)`);
  const say = (id, text) =>
    db.prepare("INSERT INTO messages VALUES (NULL, ?, 'user', ?, 1776766500)").run(id, text);
  const begin = (
    id,
    { cwd = box.root, parent = null, from = 0, to = null, reason = null, config = {} } = {},
  ) => {
    db.prepare('INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)').run(
      id,
      cwd,
      parent,
      from,
      to,
      reason,
      JSON.stringify(config),
    );
    say(id, id);
  };
  return { file, say, begin };
}

test("a hermes profile's continuations are told from its subagents", async () => {
  const box = scratch();
  const { begin } = hermesDatabase(box, 'profiles/work/state.db');
  begin('root', { to: 100, reason: 'compression' });
  begin('helper', { parent: 'root', from: 50, to: 60, reason: 'compression' });
  begin('helper2', { parent: 'helper', from: 60, config: { _delegate_from: 'root' } });
  begin('next', { parent: 'root', cwd: null, from: 100, to: 200, reason: 'session_reset' });
  begin('fresh', { parent: 'next', from: 200 });
  begin('branch', { parent: 'fresh', from: 300, config: { _branched_from: 'fresh' } });
  await history.sync(box.guard());
  const lineage = history
    .list(box.guard())
    .map(({ conversation, parent = '-', continues = '-' }) =>
      `${conversation} ${parent} ${continues}`.replaceAll('hermes-', ''),
    );
  expect(lineage.sort()).toEqual([
    'branch - fresh',
    'fresh - next',
    'helper root -',
    'helper2 root helper',
    'next - root',
    'root - -',
  ]);
});

test('a row that was in the log before its commit showed is read afterwards', () => {
  const box = scratch();
  const { file, say, begin } = hermesDatabase(box, 'state.db');
  begin('first');
  // The index's header is stored twice. Putting the old one back is the moment of a slow sync.
  const index = fs.openSync(`${file}-shm`, 'r+');
  onTestFinished(() => fs.closeSync(index));
  const header = () => fs.readFileSync(`${file}-shm`).subarray(0, 96);
  const before = header();
  say('first', 'last');
  const after = header();
  const importer = new TranscriptImporter(box.guard(), [file]);
  fs.writeSync(index, before, 0, 96, 0);
  importer.pass();
  expect(textsOf(box.guard())).toEqual(['first']);
  fs.writeSync(index, after, 0, 96, 0);
  importer.pass([file]);
  expect(textsOf(box.guard())).toEqual(['first', 'last']);
});
