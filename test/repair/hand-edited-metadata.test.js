import { expect, test } from 'vitest';
import { briefingFor } from '../../src/hooks/conversation.js';
import { archive, closeout, fix, list, resume, show, start, status, statusline } from '../../src/index.js';
import { parseStored } from '../../src/lib/stored-json.js';
import { loadActive } from '../../src/sessions/active.js';
import { callContextOf } from '../../src/writes/call-context.js';
import { scratch } from '../support/scratch.js';

const ID = 'session-20250310-091502-notes';
const FILE = `sessions/${ID}/metadata.json`;
const listing = async (box, ...flags) => (await box.cli(['list', ...flags])).stdout;

test.each([
  ['a line comment', '// mine\r\n{"status": "active", "topic": "a, } // b"} // end'],
  ['a block comment', '{/* "status": "closed", */ "status": "active", "topic": "a, } // b"}'],
  ['trailing commas', '{"tags": [1, 2,], "status": "active", "topic": "a, } // b",}'],
  ['a comment after a trailing comma', '\ufeff{"status": "active", "topic": "a, } // b", // last\n}'],
])('metadata with %s reads like clean metadata', async (_form, text) => {
  const box = scratch();
  box.write(FILE, text);
  expect(list(box.guard())).toMatchObject([{ status: 'active', topic: 'a, } // b' }]);
  await expect(start(box.guard(), 'second')).rejects.toMatchObject({ code: 'session-active' });
  await closeout(box.guard());
  expect(list(box.guard())).toMatchObject([{ status: 'completed', topic: 'a, } // b' }]);
  expect(box.exists(`${FILE}.original`)).toBe(false);
  for (const comment of text.match(/\/\/ (mine|end|last)|\/\*.*\*\//g) ?? [])
    expect(box.read(FILE)).toContain(comment);
});

test.each(['{,}', '{"a": [,]}', '{"a": 1,,}', '{"a": 1} /* open', '{"a": 1/**/2}', '{"a": 1 // }'])(
  '%s is still refused',
  (text) => expect(() => parseStored(text)).toThrow(/not valid JSON/),
);

test.each([
  ['beside a key that is dropped', '{"status": "completed", // why\n "completed_at": "2025-03-10"}'],
  ['in a file with a repeated key', '{"status": "paused", // why\n "status": "completed"}'],
])('a comment %s is not lost', async (_place, text) => {
  const box = scratch();
  box.write(FILE, text);
  expect((await resume(box.guard(), ID)).session.status).toBe('active');
  expect(Object.values(box.snapshot(`sessions/${ID}`)).join()).toContain('// why');
});

test.each([
  ['{"status": "completed", "topic": ', /unknown .*metadata\.json cannot be read: .*JSON/],
  ['{"status": "active", "topic": ', /active .*metadata\.json cannot be read: .*JSON/],
  ['{"status": "blocked"}', /unknown .*the status "blocked"/],
  ['{"Status": 7}', /unknown .*the status 7/],
  ['{}', /unknown .*has no status/],
  ['{"format": 9, "status": "closed"}', /unknown .*newer format 9/],
])('list says why the status in %s cannot be used', async (text, row) => {
  const box = scratch();
  box.write(FILE, text);
  expect(await listing(box)).toMatch(row);
});

test('list counts archived sessions when there are no others, and names --all', async () => {
  const box = scratch();
  expect(await listing(box)).toContain('no sessions yet');
  box.write(FILE, { status: 'completed' });
  await archive(box.guard());
  expect(await listing(box)).toMatch(/1 archived session\b.*list --all/);
  expect(JSON.parse(await listing(box, '--json'))).toEqual({ ok: true, sessions: [], archivedCount: 1 });
  expect(await listing(box, '--all')).toContain(ID);
});

test.each([
  ['cut short', '{"status": "active", "topic": '],
  ['empty', ''],
  ['in conflict', '<<<<<<<\n"status": "closed"\n=======\n"status": "active"'],
])('a session whose metadata is %s counts as active to every command', async (_damage, text) => {
  const box = scratch();
  const { id } = (await start(box.guard(), 'work')).session;
  box.write(`sessions/${id}/metadata.json`, text);
  // Changed later, so only the pointer can tell which of the two was in charge.
  box.write(FILE, text);
  await loadActive(box.guard());

  const notices = [];
  const picture = status(box.guard({ env: { ACTIVE_SESSION_ID: id }, onNotice: (n) => notices.push(n) }));
  expect([picture.active?.id, notices]).toEqual([id, []]);
  expect((await box.cli(['status'])).stdout).toMatch(/^Active: .*cannot be read/s);
  expect(statusline(box.guard())).toBe('session state damaged');
  expect(briefingFor(callContextOf(box.guard(), await loadActive(box.guard())))).toContain('cannot be read');
  expect(() => show(box.guard())).toThrow(`${id}/metadata.json cannot be read`);
  await expect(start(box.guard(), 'other')).rejects.toThrow(new RegExp(`${id}.*counts as active`));
  expect((await fix(box.guard())).kept.id).toBe(id);
});

test('broken metadata still counts as active after another session is closed out', async () => {
  const box = scratch();
  await start(box.guard(), 'work');
  box.write(FILE, '{"status": "active"');
  await closeout(box.guard());
  expect(statusline(box.guard())).toBe('session state damaged');
  await closeout(box.guard(), { id: ID });
  expect(status(box.guard())).toMatchObject({ active: undefined, problems: [] });
});

test('metadata that breaks in place, unseen by the pointer, is not taken for no session', async () => {
  const box = scratch();
  box.write(FILE, { status: 'completed' });
  await new Promise((resume) => setTimeout(resume, 20));
  await loadActive(box.guard());
  box.write(FILE, '{"status": "active"');
  expect(() => show(box.guard())).toThrow('counts as active');
});
