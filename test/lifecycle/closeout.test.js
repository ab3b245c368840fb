import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

const logText = (box) => Object.values(box.snapshot('sessions/captains-log')).join('');

test('start, closeout, start leaves a completed session, a backup and a log entry, with no warning', async () => {
  const box = scratch();
  const id = await box.start('first');
  box.write(`sessions/${id}/artifacts/code/a.js`, 'work\n');
  box.write(`sessions/${id}/session-summary.md`, 'My own words');

  expect(await box.run('session-closeout', ['--summary', 'It went well'])).toMatchObject({
    code: 0,
    stderr: '',
  });

  expect(box.readJson(`sessions/${id}/metadata.json`)).toMatchObject({
    status: 'completed',
    completed_at: expect.stringMatching(/^\d{4}-.*Z$/),
  });
  expect(box.read(`sessions/${id}/session-summary.md`)).toMatch(/^My own words\n.*It went well/s);
  expect(logText(box).match(/^## \[\d\d:\d\d\] session-closeout$/gm)).toHaveLength(1);
  const backup = box.readJson(`.swarm/backups/${id}.json`);
  expect(backup).toMatchObject({
    sessionId: id,
    artifacts: ['code/a.js'],
    metadata: { status: 'completed' },
  });
  expect(backup.summary).toBe(box.read(`sessions/${id}/session-summary.md`));
  const sha256 = createHash('sha256').update('work\n').digest('hex');
  expect(backup.files).toContainEqual({ path: 'artifacts/code/a.js', type: 'file', size: 5, sha256 });
  expect((await box.sh(`tar -xOf .swarm/backups/${id}.tar ${id}/artifacts/code/a.js`)).stdout).toBe('work\n');
  expect(fs.statSync(box.path('.swarm/backups')).mode & 0o777).toBe(0o700);

  expect(await box.run('session-start', ['second'])).toMatchObject({ code: 0, stderr: '' });
});

test('a second closeout adds nothing, and never ends the successor', async () => {
  const box = scratch();
  const id = await box.start('first');
  await box.cli(['closeout']);
  expect((await box.cli(['closeout'])).code).toBe(3);
  const successor = await box.start('second');
  const before = box.snapshot();
  expect((await box.cli(['closeout', id, '--json'])).json).toMatchObject({ ok: true, ended: false });
  expect(box.snapshot()).toEqual(before);
  expect(box.activeIds()).toEqual([successor]);
});

test('keys that the guard does not know survive, to the digit', async () => {
  const box = scratch();
  box.write(
    'sessions/session-1/metadata.json',
    '\ufeff{"Status":"Active",\r\n"ticket":9007199254740993,"x":{"y":[1]}}',
  );
  expect((await box.cli(['closeout'])).code).toBe(0);
  const text = box.read('sessions/session-1/metadata.json');
  expect(text).toContain('"ticket": 9007199254740993');
  expect(text).toContain('"status": "completed"');
  expect(text).not.toContain('Active');
  expect(JSON.parse(text).x).toEqual({ y: [1] });
});

test('an agent may close out only a session that it started', async () => {
  const box = scratch();
  const as = (id) => ({ env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id } });
  const persons = await box.start();
  expect((await box.cli(['closeout', persons], as('a'))).code).toBe(1);
  await box.cli(['closeout']);

  expect((await box.cli(['start', 'mine'], as('a'))).code).toBe(0);
  expect((await box.cli(['closeout'], as('b'))).code).toBe(1);
  expect((await box.cli(['exec', '--', 'session-closeout'], as('a'))).code).toBe(1);
  expect((await box.cli(['closeout'], as('a'))).code).toBe(0);
});

test('a script must name the session while agents are live', async () => {
  const box = scratch();
  const id = await box.start();
  await box.cli(['env', '--agent', 'helper']);
  expect((await box.cli(['closeout', '--json'])).json.error).toMatchObject({ denial: 'agents-live' });
  expect((await box.cli(['closeout', id])).code).toBe(0);
});

test('--archive moves the session, and resume brings it back with its first backup intact', async () => {
  const box = scratch();
  const id = await box.start();
  await box.cli(['closeout', '--archive']);
  expect([box.sessionIds(), box.exists(`sessions/.archive/${id}/metadata.json`)]).toEqual([[], true]);
  const firstBackup = box.read(`.swarm/backups/${id}.json`);

  expect((await box.cli(['resume', 'parent'])).code).toBe(0);
  expect(box.activeIds()).toEqual([id]);
  expect(box.readJson(`sessions/${id}/metadata.json`)).not.toHaveProperty('completed_at');
  await box.cli(['closeout']);
  expect(box.read(`.swarm/backups/${id}.json`)).toBe(firstBackup);
  expect(box.exists(`.swarm/backups/${id}-2.json`)).toBe(true);
  expect(logText(box).match(/session-closeout/g)).toHaveLength(2);
});

test("a client started from another client's shell is a subagent", async () => {
  const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'a', CODEX_THREAD_ID: 'b', CODEX_SESSION_ID: 'b' };
  const { json } = await scratch().cli(['start', 'mine', '--json'], { env });
  expect(json.error.denial).toBe('subagent');
});
