import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';

const { DatabaseSync } = process.getBuiltinModule('node:sqlite');

const AT = Date.now() + 60_000;
const VERSION_2 = `
  CREATE TABLE session_v2 (id, parent_id, directory, agent, time_created);
  CREATE TABLE session_message (id, session_id, type, seq, time_updated, data);`;
const VERSION_1 = `
  CREATE TABLE session (id, parent_id, directory, agent, time_created);
  CREATE TABLE message (id, session_id, time_created, time_updated, data);
  CREATE TABLE part (id, message_id, session_id, time_updated, data);`;

function database(schema) {
  const box = scratch({ config: {} });
  const db = new DatabaseSync(box.write(`${box.home}/.local/share/opencode/opencode.db`, ''));
  db.exec(schema);
  const insert = (table, ...values) =>
    db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(...values);
  const say = (seq, type, data) =>
    insert(
      'session_message',
      `msg_${seq}`,
      'ses_a',
      type,
      seq,
      AT,
      JSON.stringify({ time: { created: AT + seq }, ...data }),
    );
  async function synced() {
    expect((await box.cli(['history', 'sync'])).code).toBe(0);
    const { stdout } = await box.cli(['history', 'export', '--format', 'jsonl']);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).text);
  }
  return { box, db, insert, say, synced };
}

test("OpenCode 2's reply is read once it has ended", async () => {
  const { box, db, insert, say, synced } = database(VERSION_2);
  await box.start();
  insert('session_v2', 'ses_a', null, box.root, null, AT);
  say(1, 'user', { text: 'Count' });
  say(2, 'assistant', { content: [{ type: 'text', text: 'On' }] });
  expect(await synced()).toEqual(['Count']);

  db.exec("DELETE FROM session_message WHERE id = 'msg_2'");
  const state = { status: 'completed', input: { command: 'pwd' }, content: [{ type: 'text', text: '/ws' }] };
  const content = [
    { type: 'text', text: 'One, two' },
    { type: 'tool', name: 'shell', state },
  ];
  say(2, 'assistant', { content, time: { created: AT + 2, completed: AT + 3 } });
  say(3, 'idle', { outcome: 'succeeded' });
  expect(await synced()).toEqual(['Count', 'One, two', '{"command":"pwd"}', '/ws']);
});

test('a conversation that version 2 copied from version 1 is not read twice', async () => {
  const { box, db, insert, say, synced } = database(VERSION_1);
  await box.start();
  insert('session', 'ses_a', null, box.root, null, AT);
  insert('message', 'msg_1', 'ses_a', AT, AT, JSON.stringify({ role: 'user', time: { created: AT + 1 } }));
  insert('part', 'prt_1', 'msg_1', 'ses_a', AT, JSON.stringify({ type: 'text', text: 'Old' }));
  expect(await synced()).toEqual(['Old']);

  db.exec(VERSION_2);
  insert('session_v2', 'ses_a', null, box.root, null, AT);
  say(1, 'user', { text: 'Old' });
  say(2, 'user', { text: 'New' });
  expect(await synced()).toEqual(['Old', 'New']);
});
