import fs from 'node:fs';
import { expect, test } from 'vitest';
import { LiveJournal } from '../../../src/history/journal/live.js';
import { status } from '../../../src/insight/status.js';
import { start } from '../../../src/lifecycle/start.js';
import { oneSession, PERSON, reportOpener } from '../../support/report-page.js';
import { scratch } from '../../support/scratch.js';

const open = reportOpener();

test.each([
  ['a second active session', { status: 'active' }, 'not in charge'],
  ['broken metadata', '{"status": "act', 'broken metadata'],
])('%s gets the warning and the remedy of status', async (_, metadata, state) => {
  const { box, guard } = await oneSession();
  box.write('sessions/session-20200101-000000-other/metadata.json', metadata);
  const { problems, advice } = status(guard);
  const expected = [`Problem ${problems[0].message}`, `To ${advice[0].why}: ${advice[0].command}Copy`];
  const { page, texts } = await open(guard);
  expect(await texts('#warnings p')).toEqual(expected);
  expect(await texts('.session .badge')).toEqual(['active', state]);
  await page.click('.session:has-text("other")');
  expect(await texts('.detail .problems p')).toEqual(expected);
});

test('a period with no session says so, and how many it leaves out', async () => {
  const { box, guard, session } = await oneSession();
  await box.cli(['closeout', session.id]);
  box.write('sessions/by-hand/artifacts/a.md', '');
  const later = box.guard({ now: () => new Date('2099-06-02T00:00:00Z') });
  const { texts } = await open(later, { since: '2099-06-01T10:00:00Z' });
  expect(await texts('#detail')).toEqual(['No session has been active since 1 Jun 2099, 10:00.']);
  expect(await texts('#warnings')).toEqual([
    '--since leaves out 1 earlier session and 1 session with no date. ',
  ]);
  expect(await (await open(guard)).texts('#warnings')).toEqual(['']);
});

test('unfiled conversations and damaged lines are counted, with none of their words', async () => {
  const box = scratch();
  const guard = box.guard({ actor: PERSON });
  const journal = new LiveJournal(guard, { conversation: 'c1', source: 'acp' });
  journal.append({ role: 'user', text: 'before any session' });
  journal.close();
  const { session } = await start(guard, 'later');
  fs.appendFileSync(`${session.path}/events.jsonl`, '{"at":"2026-01-01","type":"folded","moves":[null]}\n');
  const { page, texts } = await open(guard);
  expect(await texts('#warnings p')).toEqual([
    expect.stringMatching(/1 unfiled conversation, .* session-guard history list/),
    expect.stringContaining('1 damaged line'),
  ]);
  expect(await page.content()).not.toContain('before any session');
});

test('a session that was replaced by force and its successor lead to each other', async () => {
  const { guard } = await oneSession();
  await start(guard, 'printer', { approve: () => true });
  const { page, texts } = await open(guard);
  await page.getByRole('button', { name: 'Replaces “parser”' }).click();
  expect(await texts('.title > *')).toEqual(['parser', 'replaced']);
  await page.getByRole('button', { name: 'Replaced by “printer”' }).click();
  expect(await texts('.title > *')).toEqual(['printer', 'active']);
});

test('a session with more events than the page has room for says how many are left out', async () => {
  const { guard, session } = await oneSession();
  const line = JSON.stringify({ at: new Date().toISOString(), type: 'wrote', agent: 'a', path: 'a.ts' });
  fs.appendFileSync(`${session.path}/events.jsonl`, `${line}\n`.repeat(100_004));
  expect((await (await open(guard)).texts('.detail')).join()).toContain('no room for 5 older events');
});
